package google

import (
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

type chunk struct {
	Candidates []struct {
		Content       content `json:"content"`
		FinishReason  string  `json:"finishReason"`
		FinishMessage string  `json:"finishMessage"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage usage           `json:"usageMetadata"`
	Error json.RawMessage `json:"error"`
}

type usage struct {
	Prompt     int64 `json:"promptTokenCount"`
	Cached     int64 `json:"cachedContentTokenCount"`
	Candidates int64 `json:"candidatesTokenCount"`
	Thoughts   int64 `json:"thoughtsTokenCount"`
}

type decoder struct {
	draft *provider.Draft
	// open is the text or thought that the next piece may continue.
	open *provider.Part
}

// NewDecoder implements [provider.Format].
func (Format) NewDecoder(draft *provider.Draft) provider.Decoder { return &decoder{draft: draft} }

// Event never reports the last event: a Gemini stream just ends.
func (d *decoder) Event(data []byte) (last bool, err error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return false, err
	}
	if u := c.Usage; u != (usage{}) {
		d.draft.Usage = journal.Usage{Input: max(u.Prompt-u.Cached, 0), CacheRead: u.Cached, Output: u.Candidates + u.Thoughts, Reasoning: u.Thoughts}
	}
	if provider.IsSet(c.Error) {
		return false, provider.StreamError(data)
	}
	if c.PromptFeedback.BlockReason != "" {
		d.draft.Finish = journal.FinishFiltered
	}
	if len(c.Candidates) == 0 {
		return false, nil
	}
	candidate := c.Candidates[0]
	for _, p := range candidate.Content.Parts {
		if p.FunctionCall != nil {
			d.call(p)
		} else {
			d.text(p)
		}
	}
	return false, d.finish(candidate.FinishReason, candidate.FinishMessage)
}

func (d *decoder) call(p part) {
	call := d.draft.Add(journal.BlockCall)
	call.ID, call.Name, d.open = p.FunctionCall.ID, p.FunctionCall.Name, nil
	if args := p.FunctionCall.Args; provider.IsSet(args) && string(args) != "{}" {
		d.draft.Write(call, string(provider.JSON(args)))
	}
	sign(call, p.Signature)
}

// text joins the pieces of a text. Its signature may come with any of them,
// often an empty last one; a second signature starts a new part.
func (d *decoder) text(p part) {
	if p.Text == "" && p.Signature == "" {
		return
	}
	of := journal.BlockText
	if p.Thought {
		of = journal.BlockReasoning
	}
	if d.open == nil || d.open.Type != of || d.open.State != nil && p.Signature != "" {
		d.open = d.draft.Add(of)
	}
	d.draft.Write(d.open, p.Text)
	sign(d.open, p.Signature)
}

func sign(part *provider.Part, signature string) {
	if signature != "" {
		part.State = provider.JSON(state{Signature: signature})
	}
}

func (d *decoder) finish(reason, message string) error {
	switch reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP":
		d.draft.Finish = journal.FinishStop
	case "MAX_TOKENS", "CONTINUATION":
		d.draft.Finish = journal.FinishLength
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "PUP_LIMITED_DISABLED", "MODEL_ARMOR",
		"IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		d.draft.Finish = journal.FinishFiltered
	default: // a malformed call and the like, which another attempt usually mends
		return &provider.Error{Kind: provider.KindTransient,
			Message: strings.TrimSuffix("the provider gave up on the reply, with the finish reason "+reason+": "+message, ": ")}
	}
	return nil
}

func (*decoder) End() {}
