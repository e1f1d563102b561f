package door

import (
	"context"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store/usage"
)

// Probe makes one small, billed request to a model, without retry or failover,
// and returns the reply's text.
func (d *Door) Probe(ctx context.Context, model string, origin usage.Origin) (string, error) {
	target, err := d.Resolve(ctx, model)
	if err != nil {
		return "", err
	}
	if err := target.Usable(); err != nil {
		return "", err
	}
	route := route{target, target.service.usableAccounts()[0]}
	reply, err := d.attempt(ctx, route, Request{
		Origin: origin, Purpose: "probe",
		Body:   OneMessage("You are checking a connection.", "Reply with the word OK."),
		Settle: d.settleAlone(ctx),
	})
	if err != nil {
		return "", route.explain(err)
	}
	return reply.Text(journal.BlockText), nil
}

// OneMessage is the [Request.Body] of a single question without tools.
func OneMessage(system, text string) func(*Target) (provider.Body, error) {
	return func(target *Target) (provider.Body, error) {
		transcript, err := provider.NewTranscript(target.Format, provider.Prompt{
			Model: target.Model, BaseURL: target.BaseURL, System: []string{system},
		})
		if err != nil {
			return provider.Body{}, err
		}
		transcript.Append(provider.Message{User: &provider.UserMessage{Texts: []string{text}}})
		return transcript.Body(), nil
	}
}
