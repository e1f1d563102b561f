package pluginhost

import (
	"context"

	"github.com/elowend/elowen/plugins/sdk"
)

type turnContext struct {
	where sdk.Placement
	text  sdk.TurnContext
}

func (h *host) AddSystemPrompt(text string) { add(h, &h.prompts, text) }

func (h *host) AddPlacePrompt(text func(context.Context, sdk.Place) string) {
	add(h, &h.placePrompts, text)
}

func (h *host) AddTurnContext(where sdk.Placement, text sdk.TurnContext) {
	add(h, &h.contexts, turnContext{where, text})
}

// SystemPrompts returns the granted plugins' fixed parts of the system prompt.
func (r *Registry) SystemPrompts(granted Granted) (texts []string) {
	for h := range r.runningFor(granted) {
		texts = append(texts, h.prompts...)
	}
	return texts
}

// PlacePrompts returns their parts of one conversation's.
func (r *Registry) PlacePrompts(ctx context.Context, place sdk.Place, granted Granted) (texts []string) {
	for h := range r.runningFor(granted) {
		for _, prompt := range h.placePrompts {
			texts = h.collect(ctx, texts, "a system prompt", func() (string, error) { return prompt(ctx, place), nil })
		}
	}
	return texts
}

// TurnContext collects their texts for one side of an input.
func (r *Registry) TurnContext(ctx context.Context, turn sdk.Turn, where sdk.Placement, granted Granted) (texts []string) {
	for h := range r.runningFor(granted) {
		for _, c := range h.contexts {
			if c.where == where {
				texts = h.collect(ctx, texts, "a turn context", func() (string, error) { return c.text(ctx, turn), nil })
			}
		}
	}
	return texts
}

// collect appends a plugin's text, unless that is empty or fails.
func (h *host) collect(ctx context.Context, texts []string, what string, get func() (string, error)) []string {
	h.attempt(ctx, what, func() error {
		text, err := get()
		if err == nil && text != "" {
			texts = append(texts, text)
		}
		return err
	})
	return texts
}
