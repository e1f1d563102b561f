package openaichat

import (
	"cmp"
	"encoding/json"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

type chunk struct {
	Object  string   `json:"object"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage"`
	Groq    struct {
		Usage *usage `json:"usage"`
	} `json:"x_groq"`
	Error json.RawMessage `json:"error"`
}

type choice struct {
	Delta        delta           `json:"delta"`
	FinishReason string          `json:"finish_reason"`
	Usage        *usage          `json:"usage"` // Moonshot
	Error        json.RawMessage `json:"error"`
}

type delta struct {
	Content          string                       `json:"content"`
	Refusal          string                       `json:"refusal"`
	ReasoningContent *string                      `json:"reasoning_content"`
	Reasoning        string                       `json:"reasoning"`
	ReasoningDetails []map[string]json.RawMessage `json:"reasoning_details"`
	ToolCalls        []callDelta                  `json:"tool_calls"`
}

type decoder struct {
	draft           *provider.Draft
	text, reasoning *provider.Part
	reasoningField  string
	details         details
	calls           calls
}

// NewDecoder implements [provider.Format].
func (Format) NewDecoder(draft *provider.Draft) provider.Decoder { return &decoder{draft: draft} }

// Event never reports the last event, because usage follows the finish reason.
func (d *decoder) Event(data []byte) (last bool, err error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return false, err
	}
	var first choice
	if len(c.Choices) > 0 {
		first = c.Choices[0]
	}
	if u := cmp.Or(c.Usage, first.Usage, c.Groq.Usage); u != nil && u.Prompt+u.Completion+u.Total > 0 {
		d.draft.Usage = u.neutral()
	}
	switch {
	case provider.IsSet(c.Error) || c.Object == "error":
		return false, provider.StreamError(data)
	case provider.IsSet(first.Error):
		return false, provider.StreamError(first.Error)
	}
	d.reason(first.Delta)
	if text := first.Delta.Content + first.Delta.Refusal; text != "" {
		if d.text == nil {
			d.text = d.draft.AddAfter(d.reasoning, journal.BlockText)
		}
		d.draft.Write(d.text, text)
	}
	for _, call := range first.Delta.ToolCalls {
		d.calls.add(d.draft, call)
	}
	return false, d.finish(first.FinishReason)
}

func (d *decoder) reason(delta delta) {
	if delta.ReasoningContent == nil && delta.Reasoning == "" && len(delta.ReasoningDetails) == 0 {
		return
	}
	if d.reasoning == nil {
		d.reasoning = d.draft.AddAfter(nil, journal.BlockReasoning)
	}
	// A service may send the same text in several of the fields.
	text := cmp.Or(delta.Reasoning, d.details.add(delta.ReasoningDetails))
	if delta.ReasoningContent != nil {
		d.reasoningField, text = fieldReasoningContent, cmp.Or(*delta.ReasoningContent, text)
	}
	d.draft.Write(d.reasoning, text)
}

func (d *decoder) finish(reason string) error {
	switch reason {
	case "":
	case "length", "max_tokens", "model_length":
		d.draft.Finish = journal.FinishLength
	case "content_filter", "sensitive":
		d.draft.Finish = journal.FinishFiltered
	case "error", "abort", "network_error", "insufficient_system_resource":
		return &provider.Error{Kind: provider.KindTransient, Message: "the provider gave up on the reply, with the finish reason " + reason}
	default:
		// A gateway may add a plain "stop" after the real reason.
		d.draft.Finish = cmp.Or(d.draft.Finish, journal.FinishStop)
	}
	return nil
}

func (d *decoder) End() {
	if d.reasoning == nil {
		return
	}
	s := state{Field: d.reasoningField, Details: d.details.merged()}
	if s.Field == "" && s.Details == nil {
		s.Field = fieldReasoning
	}
	d.reasoning.State = provider.JSON(s)
}

type usage struct {
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	Total         int64 `json:"total_tokens"`
	PromptDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	CacheHit      int64 `json:"prompt_cache_hit_tokens"`     // DeepSeek
	Cached        int64 `json:"cached_tokens"`               // Moonshot
	CacheCreation int64 `json:"cache_creation_input_tokens"` // Vercel, LiteLLM
	provider.ReportedCost
}

func (u usage) neutral() journal.Usage {
	n := journal.Usage{
		// xAI and Google count reasoning only in the total, and Vercel in neither.
		Output:     max(u.Completion, u.Total-u.Prompt),
		Reasoning:  u.CompletionDetails.Reasoning,
		CacheRead:  cmp.Or(u.PromptDetails.Cached, u.CacheHit, u.Cached),
		CacheWrite: cmp.Or(u.PromptDetails.CacheWrite, u.CacheCreation),
		Cost:       u.MicroDollars(),
	}
	if n.Reasoning > n.Output {
		n.Output += n.Reasoning
	}
	n.Input = max(u.Prompt-n.CacheRead-n.CacheWrite, 0)
	return n
}
