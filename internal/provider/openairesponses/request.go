// Package openairesponses implements the OpenAI Responses wire format. Nothing
// is stored at the service: each request holds the whole history.
package openairesponses

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/openaichat"
)

// Format is the Responses format.
type Format struct{}

// Routes implements [provider.Format].
func (Format) Routes() provider.Routes {
	return provider.Routes{Version: "v1", VersionMayLead: true, Stream: "/responses"}
}

// Authorize implements [provider.Format].
func (Format) Authorize(header http.Header, key string) { openaichat.Format{}.Authorize(header, key) }

// ParseModels implements [provider.Format].
func (Format) ParseModels(page []byte) (models []provider.Model, next string, err error) {
	return openaichat.Format{}.ParseModels(page)
}

type options struct {
	Model           string    `json:"model"`
	Stream          bool      `json:"stream"`
	Store           bool      `json:"store"`
	Include         []string  `json:"include,omitempty"`
	MaxOutputTokens int       `json:"max_output_tokens,omitempty"`
	Reasoning       reasoning `json:"reasoning,omitzero"`
	PromptCacheKey  string    `json:"prompt_cache_key,omitempty"`
}

type reasoning struct {
	Effort  string `json:"effort"`
	Summary string `json:"summary,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is on unless sent, and would make every optional argument required.
	Strict bool `json:"strict"`
}

// item is an input item. Content and Output are a string or a list of parts.
type item struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	Role      string `json:"role,omitempty"`
	Status    string `json:"status,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Content   any    `json:"content,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"`
}

type part struct {
	Type        string     `json:"type"`
	Text        string     `json:"text,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
	ImageURL    string     `json:"image_url,omitempty"`
	Detail      string     `json:"detail,omitempty"`
}

// state is a [journal.Block.State].
type state struct {
	// Item is a whole reasoning item with its encrypted content.
	Item json.RawMessage `json:"item,omitempty"`
	// ID and Phase are those of a message or a call.
	ID    string `json:"itemId,omitempty"`
	Phase string `json:"phase,omitempty"`
}

// Begin implements [provider.Format].
func (Format) Begin(p provider.Prompt) (provider.Layout, provider.Encoder) {
	o := options{Model: p.Model.ID, Stream: true, MaxOutputTokens: p.Model.OutputLimit(), PromptCacheKey: p.ShortCacheKey()}
	if mayReason(p.Model.ID) {
		o.Include = []string{"reasoning.encrypted_content"}
	}
	if o.Reasoning.Effort = p.ReasoningLevel; p.ReasoningLevel != "" && p.ReasoningLevel != provider.ReasoningOff {
		o.Reasoning.Summary = "auto"
	}
	layout := provider.Layout{Options: o, SystemField: "instructions", MessagesField: "input"}
	for _, t := range p.Tools {
		layout.Tools = append(layout.Tools, tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.Schema})
	}
	if len(p.System) > 0 {
		layout.System = strings.Join(p.System, "\n\n")
	}
	return layout, encoder{}
}

// mayReason is false for the models that refuse to be asked for encrypted reasoning.
func mayReason(id string) bool {
	return !strings.Contains(id, "gpt-3") && !strings.Contains(id, "gpt-4")
}

type encoder struct{}

func (encoder) User(m provider.UserMessage) []any {
	return []any{item{Type: "message", Role: "user", Content: parts(m.Texts, m.Images)}}
}

// Assistant sends item ids only after a reasoning item. The service ties the two
// together, and refuses either without the other.
func (encoder) Assistant(blocks []journal.Block) []any {
	var items []any
	reasoned := false
	for _, b := range blocks {
		s := provider.ReadState[state](b)
		if !reasoned {
			s.ID = ""
		}
		switch b.Type {
		case journal.BlockReasoning:
			if s.Item != nil {
				items, reasoned = append(items, s.Item), true
			}
		case journal.BlockText:
			message := item{Type: "message", ID: s.ID, Role: "assistant", Phase: s.Phase, Content: b.Text}
			if s.ID != "" {
				message.Status, message.Content = "completed", []part{{Type: "output_text", Text: b.Text, Annotations: []struct{}{}}}
			}
			items = append(items, message)
		case journal.BlockCall:
			items = append(items, item{Type: "function_call", ID: s.ID, CallID: b.Call.ID, Name: b.Call.Name, Arguments: b.Call.Arguments})
		}
	}
	return items
}

func (encoder) Results(results []provider.ToolResult) []any {
	items := make([]any, len(results))
	for i, r := range results {
		output := item{Type: "function_call_output", CallID: r.CallID, Output: r.Text}
		if len(r.Images) > 0 {
			output.Output = parts([]string{r.Text}, r.Images)
		}
		items[i] = output
	}
	return items
}

func parts(texts []string, images []journal.Image) []part {
	list := make([]part, 0, len(texts)+len(images))
	for _, text := range texts {
		list = append(list, part{Type: "input_text", Text: text})
	}
	for _, image := range images {
		list = append(list, part{Type: "input_image", ImageURL: provider.DataURL(image), Detail: "auto"})
	}
	return list
}
