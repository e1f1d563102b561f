package door

import (
	"context"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/catalog"
	"github.com/elowend/elowen/internal/provider/formats"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/providers"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/plugins/sdk"
)

const endpointPatience = 60 * time.Second

// Inference is a plugin's question to a model.
type Inference struct {
	Payer  accounts.Account
	Origin usage.Origin
	sdk.Prompt
}

// Infer asks the payer's default model, with failover. An empty answer is an error.
func (d *Door) Infer(ctx context.Context, question Inference) (string, error) {
	target, err := d.ResolveFor(ctx, question.Payer, "")
	if err != nil {
		return "", err
	}
	return textOf(d.Complete(ctx, d.inferenceRequest(ctx, target, question)))
}

// InferAt makes one attempt at an endpoint, which is billed as a provider of that
// name. Its route is built from the endpoint alone, so no stored credential can go with it.
func (d *Door) InferAt(ctx context.Context, name string, at sdk.Endpoint, question Inference) (string, error) {
	format, err := formats.For(provider.API(at.Type))
	if err != nil {
		return "", invalid("%v", err)
	} else if at.Model == "" || strings.ContainsFunc(at.Model, notInToken) {
		return "", invalid("%q is not a model id", at.Model)
	}
	client, err := provider.NewClient(format, provider.Endpoint{BaseURL: at.BaseURL})
	if err != nil {
		return "", invalid("%v", err)
	}
	defer client.Close()
	known, _ := catalog.Lookup(at.Model)
	target := &Target{Model: filled(provider.Model{Provider: name, ID: at.Model}, known), Format: format, BaseURL: at.BaseURL, service: &service{client: client}}
	route := route{target, &account{Account: providers.Account{ID: name}, key: at.Key}}

	bounded, cancel := context.WithTimeout(ctx, endpointPatience)
	defer cancel()
	reply, err := d.attempt(bounded, route, d.inferenceRequest(ctx, target, question))
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return "", fault.New(fault.Upstream, "provider_transient", "%s did not answer within 60 s", target.Model.Ref())
	}
	return textOf(reply, route.explain(err))
}

func (d *Door) inferenceRequest(ctx context.Context, target *Target, question Inference) Request {
	return Request{
		Model: target.Model.Ref(), Origin: question.Origin, Purpose: "inference",
		Body: OneMessage(question.System, question.Text), Settle: d.settleAlone(ctx),
	}
}
