// Package catalog holds built-in facts about well-known models and services.
// A provider's own model list and the operator's settings take precedence.
package catalog

import (
	"strings"
	"time"

	"github.com/elowend/elowen/internal/provider"
)

// entry is one model. Prices are list prices in dollars for a million tokens,
// without any surcharge for very long prompts.
type entry struct {
	id                                   string
	window, maxOutput                    int
	input, output, cacheRead, cacheWrite float64
	levels                               string
}

const (
	toHigh      = "low medium high"
	toXHigh     = "low medium high xhigh"
	toMax       = "low medium high xhigh max"
	fromMinimal = "minimal low medium high"
)

// entries follows the catalog at charm.land/catwalk v0.52.86. Where a vendor has
// no price for writing its cache, that is the price of input.
func entries() []entry {
	return []entry{
		{"claude-fable-5-1", 1_000_000, 128_000, 10, 50, 0.25, 12.5, toMax},
		{"claude-fable-5", 1_000_000, 128_000, 10, 50, 1, 12.5, toMax},
		{"claude-opus-5-5", 1_000_000, 128_000, 4, 20, 0.2, 5, toMax},
		{"claude-opus-5", 1_000_000, 128_000, 5, 25, 0.5, 6.25, toMax},
		{"claude-opus-4-8", 1_000_000, 128_000, 5, 25, 0.5, 6.25, toMax},
		{"claude-opus-4-7", 1_000_000, 128_000, 5, 25, 0.5, 6.25, toMax},
		{"claude-opus-4-6", 200_000, 128_000, 5, 25, 0.5, 6.25, toHigh + " max"},
		{"claude-opus-4-5", 200_000, 64_000, 5, 25, 0.5, 6.25, toHigh},
		{"claude-sonnet-5-5", 1_000_000, 128_000, 2, 10, 0.1, 2.5, toMax},
		{"claude-sonnet-5", 1_000_000, 128_000, 2, 10, 0.2, 2.5, toMax},
		{"claude-sonnet-4-6", 200_000, 128_000, 3, 15, 0.3, 3.75, toHigh + " max"},
		{"claude-sonnet-4-5", 200_000, 64_000, 3, 15, 0.3, 3.75, toHigh},
		{"claude-haiku-4-5", 200_000, 64_000, 1, 5, 0.1, 1.25, toHigh},

		{"gpt-6.1-sol", 1_050_000, 128_000, 2, 10, 0.1, 2.5, toMax},
		{"gpt-6.1-terra", 1_050_000, 128_000, 1, 5, 0.05, 1.25, toMax},
		{"gpt-6-astra", 1_050_000, 128_000, 10, 50, 1, 12.5, toMax},
		{"gpt-6-sol", 1_050_000, 128_000, 2, 10, 0.2, 2.5, "none " + toMax},
		{"gpt-6-luna", 1_050_000, 128_000, 0.1, 0.5, 0.01, 0.125, "none " + toMax},
		{"gpt-5.6-sol", 1_050_000, 128_000, 4, 20, 0.4, 5, "none " + toMax},
		{"gpt-5.6-terra", 1_050_000, 128_000, 2, 12, 0.2, 2.5, "none " + toMax},
		{"gpt-5.6-luna", 1_050_000, 128_000, 0.2, 1.2, 0.02, 0.25, "none " + toMax},
		{"gpt-5.5", 1_050_000, 128_000, 5, 30, 0.5, 5, toXHigh},
		{"gpt-5.4", 1_050_000, 128_000, 2.5, 15, 0.25, 2.5, toXHigh},
		{"gpt-5.4-mini", 400_000, 128_000, 0.75, 4.5, 0.075, 0.75, toXHigh},
		{"gpt-5.4-nano", 400_000, 128_000, 0.2, 1.25, 0.02, 0.2, toXHigh},
		{"gpt-5.2", 400_000, 128_000, 1.75, 14, 0.175, 1.75, toHigh},
		{"gpt-5.1", 400_000, 128_000, 1.25, 10, 0.125, 1.25, toHigh},
		{"gpt-5", 400_000, 128_000, 1.25, 10, 0.125, 1.25, fromMinimal},
		{"gpt-5-mini", 400_000, 128_000, 0.25, 2, 0.025, 0.25, toHigh},
		{"gpt-5-nano", 400_000, 128_000, 0.05, 0.4, 0.005, 0.05, toHigh},
		{"gpt-4.1", 1_047_576, 0, 2, 8, 0.5, 2, ""},
		{"gpt-4.1-mini", 1_047_576, 0, 0.4, 1.6, 0.1, 0.4, ""},
		{"gpt-4o", 128_000, 0, 2.5, 10, 1.25, 2.5, ""},
		{"gpt-4o-mini", 128_000, 0, 0.15, 0.6, 0.075, 0.15, ""},
		{"o3", 200_000, 0, 2, 8, 0.5, 2, toHigh},

		{"gemini-4-argon", 1_048_576, 65_536, 2, 10, 0.1, 2, toHigh},
		{"gemini-3.8-flash", 1_048_576, 65_536, 0.75, 3.75, 0.075, 0.75, toHigh},
		{"gemini-3.7-flash", 1_048_576, 65_536, 0.75, 3.75, 0.075, 0.75, toHigh},
		{"gemini-3.6-flash", 1_048_576, 65_536, 1.5, 7.5, 0.15, 1.5, fromMinimal},
		{"gemini-3-flash-preview", 1_048_576, 0, 0.5, 3, 0.05, 0.5, fromMinimal},
		{"gemini-2.5-pro", 1_048_576, 0, 1.25, 10, 0.125, 1.25, toHigh},
		{"gemini-2.5-flash", 1_048_576, 0, 0.3, 2.5, 0.03, 0.3, toHigh},

		{"deepseek-v4-pro", 1_000_000, 384_000, 0.435, 0.87, 0.003625, 0.435, "low high max"},
		{"deepseek-v4-flash", 1_000_000, 384_000, 0.14, 0.28, 0.0028, 0.14, "low high max"},
		{"grok-4.5", 500_000, 0, 2, 6, 0.3, 2, toHigh},
	}
}

// Lookup returns what is known about a model, under the id that was asked for.
// A dated id, or one with a gateway's vendor prefix, finds its model.
func Lookup(id string) (provider.Model, bool) {
	name := canonical(id)
	for _, e := range entries() {
		if strings.ReplaceAll(e.id, ".", "-") == name {
			return e.model(id), true
		}
	}
	return provider.Model{}, false
}

func (e entry) model(id string) provider.Model {
	model := provider.Model{ID: id, ContextWindow: e.window, MaxOutput: e.maxOutput, Price: &provider.Price{
		Input:      provider.MicroDollars(e.input),
		Output:     provider.MicroDollars(e.output),
		CacheRead:  provider.MicroDollars(e.cacheRead),
		CacheWrite: provider.MicroDollars(e.cacheWrite),
	}}
	if e.levels != "" {
		model.ReasoningLevels = strings.Fields(e.levels)
	}
	return model
}

// canonical drops an id's prefix and date. Dots become dashes, since gateways
// write "claude-sonnet-4.5" for "claude-sonnet-4-5".
func canonical(id string) string {
	name := strings.ToLower(strings.TrimSpace(id[strings.LastIndex(id, "/")+1:]))
	for _, layout := range []string{"-20060102", "@20060102", "-2006-01-02"} {
		if cut := len(name) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, name[cut:]); err == nil {
				name = name[:cut]
			}
		}
	}
	return strings.ReplaceAll(strings.TrimSuffix(name, "-latest"), ".", "-")
}
