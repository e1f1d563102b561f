// Package openaichat implements the OpenAI Chat Completions wire format, with
// the variations of the many services that copy it.
package openaichat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/elowend/elowen/internal/provider"
)

// Format is the Chat Completions format.
type Format struct{}

// Routes implements [provider.Format].
func (Format) Routes() provider.Routes {
	return provider.Routes{Version: "v1", VersionMayLead: true, Stream: "/chat/completions"}
}

// Authorize implements [provider.Format].
func (Format) Authorize(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// listedModel has the fields that OpenRouter, Vercel, Groq and vLLM add to
// OpenAI's bare id.
type listedModel struct {
	ID            string `json:"id"`
	ContextLength int    `json:"context_length"`
	ContextWindow int    `json:"context_window"`
	MaxModelLen   int    `json:"max_model_len"`
	MaxOutput     int    `json:"max_completion_tokens"`
	TopProvider   struct {
		MaxOutput int `json:"max_completion_tokens"`
	} `json:"top_provider"`
	Parameters []string       `json:"supported_parameters"`
	Pricing    map[string]any `json:"pricing"`
}

// ParseModels implements [provider.Format].
func (Format) ParseModels(page []byte) (models []provider.Model, next string, err error) {
	if bytes.HasPrefix(page, []byte("[")) { // Together sends the bare list
		page = slices.Concat([]byte(`{"data":`), page, []byte("}"))
	}
	var list struct {
		Object string        `json:"object"`
		Data   []listedModel `json:"data"`
	}
	// A field of an unexpected type is left unknown; the rest is still decoded.
	err = json.Unmarshal(page, &list)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return nil, "", err
	}
	if list.Data == nil && list.Object != "list" { // Ollama's empty list is null
		return nil, "", errors.New(`it has no "data" list`)
	}
	for _, m := range list.Data {
		model := provider.Model{
			ID:            m.ID,
			ContextWindow: cmp.Or(m.ContextLength, m.ContextWindow, m.MaxModelLen),
			MaxOutput:     cmp.Or(m.TopProvider.MaxOutput, m.MaxOutput),
			Price:         m.price(),
		}
		if slices.Contains(m.Parameters, "reasoning") {
			model.ReasoningLevels = []string{"low", "medium", "high"}
		}
		models = append(models, model)
	}
	return models, "", nil
}

func (m listedModel) price() *provider.Price {
	input, output := m.rate(-1, "prompt", "input"), m.rate(-1, "completion", "output")
	if input < 0 || output < 0 {
		return nil
	}
	return &provider.Price{Input: input, Output: output, CacheRead: m.rate(input, "input_cache_read"), CacheWrite: m.rate(input, "input_cache_write")}
}

// rate reads a price in dollars a token. Only strings are known to be in that
// unit, and a negative one means that the price varies.
func (m listedModel) rate(fallback int64, names ...string) int64 {
	for _, name := range names {
		text, _ := m.Pricing[name].(string)
		if dollars, err := strconv.ParseFloat(text, 64); err == nil && dollars >= 0 && dollars < 1 {
			return provider.MicroDollars(dollars * 1e6)
		}
	}
	return fallback
}
