package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Block piece           `json:"content_block"`
	Delta piece           `json:"delta"`
	Usage usage           `json:"usage"`
	Error json.RawMessage `json:"error"`
}

// piece is the start of a content block, or a delta to one or to the message.
type piece struct {
	Type        string          `json:"type"`
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	Data        string          `json:"data"`
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Input       json.RawMessage `json:"input"`
	PartialJSON string          `json:"partial_json"`
	StopReason  string          `json:"stop_reason"`
}

type usage struct {
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheWrite    int64 `json:"cache_creation_input_tokens"`
	OutputDetails struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	provider.ReportedCost
}

type streamedBlock struct {
	part  *provider.Part
	state state
	// input is what a call started with, for servers that send no deltas.
	input json.RawMessage
}

type decoder struct {
	draft   *provider.Draft
	blocks  []*streamedBlock
	byIndex map[int]*streamedBlock
}

// NewDecoder implements [provider.Format].
func (Format) NewDecoder(draft *provider.Draft) provider.Decoder {
	return &decoder{draft: draft, byIndex: map[int]*streamedBlock{}}
}

func (d *decoder) Event(data []byte) (last bool, err error) {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || provider.IsSet(e.Error) {
		return false, provider.StreamError(data)
	}
	switch e.Type {
	case "message_start":
		d.count(e.Message.Usage)
	case "content_block_start":
		d.start(e.Index, e.Block)
	case "content_block_delta":
		d.extend(e.Index, e.Delta)
	case "message_delta":
		d.count(e.Usage)
		d.draft.Finish = cmp.Or(finish(e.Delta.StopReason), d.draft.Finish)
	}
	return e.Type == "message_stop", nil
}

func (d *decoder) start(index int, p piece) {
	b := &streamedBlock{}
	switch p.Type {
	case "text":
		b.part = d.draft.Add(journal.BlockText)
	case "thinking", "redacted_thinking":
		b.part, b.state.Redacted = d.draft.Add(journal.BlockReasoning), p.Data
	case "tool_use":
		b.part, b.input = d.draft.Add(journal.BlockCall), p.Input
		b.part.ID, b.part.Name = p.ID, p.Name
	default:
		delete(d.byIndex, index) // a kind that no request of ours asks for
		return
	}
	d.blocks, d.byIndex[index] = append(d.blocks, b), b
	d.extend(index, p)
}

func (d *decoder) extend(index int, p piece) {
	b := d.byIndex[index]
	if b == nil {
		if p.Type == "text_delta" {
			d.start(index, piece{Type: "text", Text: p.Text})
		}
		return
	}
	switch b.part.Type {
	case journal.BlockText:
		d.draft.Write(b.part, p.Text)
	case journal.BlockReasoning:
		d.draft.Write(b.part, p.Thinking)
		b.state.Signature += p.Signature
	case journal.BlockCall:
		d.draft.Write(b.part, p.PartialJSON)
	}
}

// count takes running totals, of which a later event may repeat only some.
func (d *decoder) count(u usage) {
	total := &d.draft.Usage
	total.Input = cmp.Or(u.Input, total.Input)
	total.Output = cmp.Or(u.Output, total.Output)
	total.CacheRead = cmp.Or(u.CacheRead, total.CacheRead)
	total.CacheWrite = cmp.Or(u.CacheWrite, total.CacheWrite)
	total.Reasoning = cmp.Or(u.OutputDetails.Thinking, total.Reasoning)
	total.Cost = cmp.Or(u.MicroDollars(), total.Cost)
}

func (d *decoder) End() {
	for _, b := range d.blocks {
		if b.state != (state{}) {
			b.part.State = provider.JSON(b.state)
		}
		if b.part.Content() == "" && provider.IsSet(b.input) && string(b.input) != "{}" {
			d.draft.Write(b.part, string(b.input))
		}
	}
}

func finish(reason string) journal.Finish {
	switch reason {
	case "":
		return ""
	case "max_tokens", "model_context_window_exceeded":
		return journal.FinishLength
	case "refusal":
		return journal.FinishFiltered
	}
	return journal.FinishStop
}
