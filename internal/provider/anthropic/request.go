package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

const (
	// defaultMaxTokens is for models whose limit is unknown; one must be sent.
	defaultMaxTokens = 8192
	minBudget        = 1024
)

type options struct {
	Model        string       `json:"model"`
	MaxTokens    int          `json:"max_tokens"`
	Stream       bool         `json:"stream"`
	Thinking     thinking     `json:"thinking,omitzero"`
	OutputConfig outputConfig `json:"output_config,omitzero"`
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int    `json:"budget_tokens,omitempty"`
	Display string `json:"display,omitempty"`
}

type outputConfig struct {
	Effort string `json:"effort"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Source    *imageSource    `json:"source,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Content   []block         `json:"content,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// state is the [journal.Block.State] of a reasoning block.
type state struct {
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
}

// Begin implements [provider.Format].
func (Format) Begin(p provider.Prompt) (provider.Layout, provider.Encoder) {
	layout := provider.Layout{
		Options:     optionsFor(p),
		SystemField: "system", MessagesField: "messages",
		CacheTools: true, CacheContent: true,
		BindsReasoning: BindsThinking(p.Model.ID),
	}
	for _, t := range p.Tools {
		layout.Tools = append(layout.Tools, tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
	}
	if len(p.System) > 0 {
		layout.System = content(p.System, nil)
	}
	return layout, encoder{}
}

func optionsFor(p provider.Prompt) options {
	o := options{Model: p.Model.ID, Stream: true}
	budget := 0
	switch level := p.ReasoningLevel; {
	case level == "":
	case level == provider.ReasoningOff:
		o.Thinking.Type = "disabled"
	case takesEffort(p.Model.ID):
		o.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		o.OutputConfig.Effort = strings.Replace(level, "minimal", "low", 1)
	default:
		budget = p.ThinkingBudget()
	}
	o.MaxTokens = cmp.Or(p.Model.MaxOutput, defaultMaxTokens+budget)
	if window := p.Model.ContextWindow; window > 0 {
		o.MaxTokens = max(min(o.MaxTokens, window/3), 1) // the prompt shares the window
	}
	// Thinking counts towards max_tokens, and has to leave room for the answer.
	if budget = min(budget, o.MaxTokens*3/4); budget >= minBudget {
		o.Thinking = thinking{Type: "enabled", Budget: budget}
	}
	return o
}

type encoder struct{}

func (encoder) User(m provider.UserMessage) []any {
	return []any{message{Role: "user", Content: content(m.Texts, m.Images)}}
}

func (encoder) Assistant(blocks []journal.Block) []any {
	m := message{Role: "assistant"}
	for _, b := range blocks {
		switch b.Type {
		case journal.BlockText:
			m.Content = append(m.Content, block{Type: "text", Text: b.Text})
		case journal.BlockCall:
			m.Content = append(m.Content, block{Type: "tool_use", ID: b.Call.ID, Name: b.Call.Name, Input: json.RawMessage(b.Call.Arguments)})
		case journal.BlockReasoning:
			if s := provider.ReadState[state](b); s.Redacted != "" {
				m.Content = append(m.Content, block{Type: "redacted_thinking", Data: s.Redacted})
			} else if s.Signature != "" {
				m.Content = append(m.Content, block{Type: "thinking", Thinking: &b.Text, Signature: s.Signature})
			}
		}
	}
	return []any{m}
}

func (encoder) Results(results []provider.ToolResult) []any {
	m := message{Role: "user"}
	for _, r := range results {
		result := block{Type: "tool_result", ToolUseID: r.CallID, IsError: r.IsError, Content: content([]string{r.Text}, r.Images)}
		if r.IsError && len(r.Images) > 0 {
			result.IsError = false // the service allows only text in an error
			result.Content[0].Text = "Error: " + r.Text
		}
		m.Content = append(m.Content, result)
	}
	return []any{m}
}

func content(texts []string, images []journal.Image) []block {
	blocks := make([]block, 0, len(texts)+len(images))
	for _, text := range texts {
		blocks = append(blocks, block{Type: "text", Text: text})
	}
	for _, image := range images {
		blocks = append(blocks, block{Type: "image", Source: &imageSource{Type: "base64", MediaType: image.MediaType, Data: image.Data}})
	}
	return blocks
}
