// Package anthropic implements the Anthropic Messages wire format.
package anthropic

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/elowend/elowen/internal/provider"
)

// Format is the Anthropic Messages format.
type Format struct{}

// Routes implements [provider.Format].
func (Format) Routes() provider.Routes { return provider.Routes{Version: "v1", Stream: "/messages"} }

// Authorize implements [provider.Format]. The version and the key's header are the
// ones that both Anthropic and the services that copy its format accept.
func (Format) Authorize(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set("X-Api-Key", key)
	}
}

// ParseModels implements [provider.Format].
func (Format) ParseModels(page []byte) (models []provider.Model, next string, err error) {
	var list struct {
		Data    []listedModel `json:"data"`
		HasMore bool          `json:"has_more"`
		LastID  string        `json:"last_id"`
	}
	if err := json.Unmarshal(page, &list); err != nil {
		return nil, "", err
	}
	if list.Data == nil {
		return nil, "", errors.New(`it has no "data" list`)
	}
	for _, m := range list.Data {
		models = append(models, provider.Model{ID: m.ID, ContextWindow: m.MaxInputTokens, MaxOutput: m.MaxTokens, ReasoningLevels: m.levels()})
	}
	if list.HasMore && list.LastID != "" {
		next = "after_id=" + url.QueryEscape(list.LastID)
	}
	return models, next, nil
}

type support struct {
	Supported bool `json:"supported"`
}

type listedModel struct {
	ID             string `json:"id"`
	MaxInputTokens int    `json:"max_input_tokens"`
	MaxTokens      int    `json:"max_tokens"`
	Capabilities   struct {
		Thinking support                    `json:"thinking"`
		Effort   map[string]json.RawMessage `json:"effort"`
	} `json:"capabilities"`
}

func (m listedModel) levels() []string {
	var levels []string
	for _, level := range []string{"low", "medium", "high", "xhigh", "max"} {
		var effort support
		if json.Unmarshal(m.Capabilities.Effort[level], &effort) == nil && effort.Supported {
			levels = append(levels, level)
		}
	}
	if levels == nil && m.Capabilities.Thinking.Supported {
		return []string{"low", "medium", "high"} // sent as budgets
	}
	return levels
}
