package openaichat

import (
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/anthropic"
)

// unsignedCall is what Google asks for on a call that Gemini did not make.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

type options struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string `json:"reasoning_effort,omitempty"`
	Reasoning           struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	PromptCacheKey string `json:"prompt_cache_key,omitempty"`
}

type tool struct {
	Type     string      `json:"type"`
	Function declaration `json:"function"`
}

type declaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// message is any message but the assistant's. Content is a string or a list of parts.
type message struct {
	Role       string `json:"role"`
	ToolCallID string `json:"tool_call_id,omitempty"`
	Content    any    `json:"content"`
}

type part struct {
	Type     string   `json:"type"`
	Text     string   `json:"text,omitempty"`
	ImageURL imageURL `json:"image_url,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

type assistantMessage struct {
	Role             string            `json:"role"`
	Content          *string           `json:"content"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall        `json:"tool_calls,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// state is a [journal.Block.State].
type state struct {
	// Field is where a reasoning block's text came from, and goes back to.
	Field   string            `json:"field,omitempty"`
	Details []json.RawMessage `json:"details,omitempty"`
	// Extra is a call's extra_content, which holds Gemini's thought signature.
	Extra json.RawMessage `json:"extra,omitempty"`
}

const (
	fieldReasoningContent = "reasoning_content"
	fieldReasoning        = "reasoning"
)

// Begin implements [provider.Format].
func (Format) Begin(p provider.Prompt) (provider.Layout, provider.Encoder) {
	e := encoder{dialectOf(p)}
	layout := provider.Layout{
		Options: e.options(p), MessagesField: "messages",
		CacheContent: e.cacheMarkers, BindsReasoning: anthropic.BindsThinking(p.Model.ID),
	}
	for _, t := range p.Tools {
		layout.Tools = append(layout.Tools, tool{"function", declaration{t.Name, t.Description, t.Schema}})
	}
	if len(p.System) > 0 {
		// Many chat templates take only one system message.
		layout.System = message{Role: "system", Content: e.content(p.System, nil)}
	}
	return layout, e
}

type encoder struct{ dialect }

func (e encoder) options(p provider.Prompt) options {
	o := options{Model: p.Model.ID, Stream: true}
	o.StreamOptions.IncludeUsage = true
	if e.openAI {
		o.MaxCompletionTokens, o.PromptCacheKey = p.Model.OutputLimit(), p.ShortCacheKey()
	} else {
		o.MaxTokens = p.Model.OutputLimit()
	}
	if e.nestedEffort {
		o.Reasoning.Effort = p.ReasoningLevel
	} else {
		o.ReasoningEffort = p.ReasoningLevel
	}
	return o
}

func (e encoder) User(m provider.UserMessage) []any {
	return []any{message{Role: "user", Content: e.content(m.Texts, m.Images)}}
}

func (e encoder) Assistant(blocks []journal.Block) []any {
	m := assistantMessage{Role: "assistant"}
	var texts []string
	for _, b := range blocks {
		s := provider.ReadState[state](b)
		switch b.Type {
		case journal.BlockText:
			texts = append(texts, b.Text)
		case journal.BlockCall:
			call := toolCall{ID: b.Call.ID, Type: "function", ExtraContent: s.Extra}
			call.Function.Name, call.Function.Arguments = b.Call.Name, b.Call.Arguments
			m.ToolCalls = append(m.ToolCalls, call)
		case journal.BlockReasoning:
			m.ReasoningDetails = s.Details
			switch s.Field {
			case fieldReasoningContent:
				m.ReasoningContent = &b.Text
			case fieldReasoning:
				m.Reasoning = b.Text
			}
		}
	}
	if texts != nil {
		m.Content = new(strings.Join(texts, "\n\n"))
	}
	if e.needsReasoning && m.ReasoningContent == nil {
		m.ReasoningContent = new("")
	}
	if e.needsSignature && m.ToolCalls != nil && m.ToolCalls[0].ExtraContent == nil {
		m.ToolCalls[0].ExtraContent = json.RawMessage(unsignedCall)
	}
	return []any{m}
}

// Results puts images in a user message after the last result, since a tool
// message holds only text and nothing may come between two of them.
func (e encoder) Results(results []provider.ToolResult) []any {
	var messages, images []any
	for _, r := range results {
		messages = append(messages, message{Role: "tool", ToolCallID: r.CallID, Content: e.content([]string{r.Text}, nil)})
		if len(r.Images) > 0 {
			images = append(images, message{Role: "user", Content: e.content([]string{r.ImageCaption()}, r.Images)})
		}
	}
	return append(messages, images...)
}

// content is a plain string where it can be, which every service accepts.
func (e encoder) content(texts []string, images []journal.Image) any {
	if len(images) == 0 && !e.cacheMarkers {
		return strings.Join(texts, "\n\n")
	}
	var words, pictures []part
	for _, text := range texts {
		words = append(words, part{Type: "text", Text: text})
	}
	for _, image := range images {
		pictures = append(pictures, part{Type: "image_url", ImageURL: imageURL{provider.DataURL(image)}})
	}
	if e.cacheMarkers {
		return append(pictures, words...) // a gateway reads markers on text alone
	}
	return append(words, pictures...)
}
