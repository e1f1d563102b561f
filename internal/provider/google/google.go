// Package google implements the wire format of Google's Gemini API.
package google

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// Format is the Gemini format.
type Format struct{}

// Routes implements [provider.Format]. Preview models and "-latest" aliases exist
// only under v1beta.
func (Format) Routes() provider.Routes {
	return provider.Routes{Version: "v1beta", Stream: "/models/{model}:streamGenerateContent", StreamQuery: "alt=sse"}
}

// Authorize implements [provider.Format].
func (Format) Authorize(header http.Header, key string) {
	if key != "" {
		header.Set("X-Goog-Api-Key", key)
	}
}

// ParseModels implements [provider.Format]. It leaves out models that cannot converse.
func (Format) ParseModels(page []byte) (models []provider.Model, next string, err error) {
	var list struct {
		Models []struct {
			Name        string   `json:"name"`
			InputLimit  int      `json:"inputTokenLimit"`
			OutputLimit int      `json:"outputTokenLimit"`
			Methods     []string `json:"supportedGenerationMethods"`
			Thinking    bool     `json:"thinking"`
		} `json:"models"`
		NextPageToken string `json:"nextPageToken"`
	}
	if err := json.Unmarshal(page, &list); err != nil {
		return nil, "", err
	}
	if list.Models == nil && strings.TrimSpace(string(page)) != "{}" {
		return nil, "", errors.New(`it has no "models" list`)
	}
	for _, m := range list.Models {
		if m.Methods != nil && !slices.Contains(m.Methods, "generateContent") {
			continue
		}
		model := provider.Model{ID: strings.TrimPrefix(m.Name, "models/"), ContextWindow: m.InputLimit, MaxOutput: m.OutputLimit}
		if m.Thinking {
			model.ReasoningLevels = []string{"low", "medium", "high"}
		}
		models = append(models, model)
	}
	if list.NextPageToken != "" {
		next = "pageToken=" + url.QueryEscape(list.NextPageToken)
	}
	return models, next, nil
}
