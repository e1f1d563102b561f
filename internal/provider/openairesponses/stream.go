package openairesponses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

type event struct {
	Type      string             `json:"type"`
	Index     *int               `json:"output_index"`
	ItemID    string             `json:"item_id"`
	Item      json.RawMessage    `json:"item"`
	Delta     provider.Arguments `json:"delta"`
	Arguments provider.Arguments `json:"arguments"`
	Name      string             `json:"name"`
	Response  *response          `json:"response"`
	Error     json.RawMessage    `json:"error"`
}

type response struct {
	Status     string            `json:"status"`
	Output     []json.RawMessage `json:"output"`
	Usage      *usage            `json:"usage"`
	Error      json.RawMessage   `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
}

type usage struct {
	Input        int64 `json:"input_tokens"`
	Output       int64 `json:"output_tokens"`
	InputDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
	provider.ReportedCost
}

type outputItem struct {
	Type      string             `json:"type"`
	ID        string             `json:"id"`
	Phase     string             `json:"phase"`
	CallID    string             `json:"call_id"`
	Name      string             `json:"name"`
	Arguments provider.Arguments `json:"arguments"`
	Content   []outputText       `json:"content"`
	Summary   []outputText       `json:"summary"`
	Encrypted string             `json:"encrypted_content"`
}

type outputText struct {
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

// streamedItem is an output item and the part that it fills.
type streamedItem struct {
	index *int
	id    string
	part  *provider.Part
	done  bool
}

type decoder struct {
	draft *provider.Draft
	items []*streamedItem
}

// NewDecoder implements [provider.Format].
func (Format) NewDecoder(draft *provider.Draft) provider.Decoder { return &decoder{draft: draft} }

func (d *decoder) Event(data []byte) (last bool, err error) {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || provider.IsSet(e.Error) {
		return false, provider.StreamError(data)
	}
	switch strings.TrimPrefix(e.Type, "response.") {
	case "output_item.added":
		return false, d.item(e.Index, e.Item, false)
	case "output_item.done":
		return false, d.item(e.Index, e.Item, true)
	case "output_text.delta", "refusal.delta":
		d.draft.Write(d.find(journal.BlockText, e.Index, e.ItemID).part, string(e.Delta))
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		d.draft.Write(d.find(journal.BlockReasoning, e.Index, e.ItemID).part, string(e.Delta))
	case "reasoning_summary_part.added":
		if part := d.find(journal.BlockReasoning, e.Index, e.ItemID).part; part.Content() != "" {
			d.draft.Write(part, "\n\n")
		}
	case "function_call_arguments.delta":
		d.draft.Write(d.find(journal.BlockCall, e.Index, e.ItemID).part, string(e.Delta))
	case "function_call_arguments.done":
		part := d.find(journal.BlockCall, e.Index, e.ItemID).part
		part.Name = cmp.Or(part.Name, e.Name)
		d.draft.Settle(part, string(e.Arguments))
	case "completed", "incomplete", "failed":
		return true, d.finish(strings.TrimPrefix(e.Type, "response."), cmp.Or(e.Response, &response{}))
	}
	return false, nil
}

// find returns the item that an event is about, and starts it if there is none.
// The id comes first, but some proxies change it with every event.
func (d *decoder) find(of journal.BlockType, index *int, id string) *streamedItem {
	var open *streamedItem
	for _, item := range slices.Backward(d.items) {
		if item.part.Type != of || index != nil && item.index != nil && *index != *item.index {
			continue
		}
		if id != "" && id == item.id {
			return item
		}
		if open == nil && !item.done {
			open = item
		}
	}
	if open != nil {
		return open
	}
	return d.start(of, index, id)
}

func (d *decoder) start(of journal.BlockType, index *int, id string) *streamedItem {
	item := &streamedItem{index: index, id: id, part: d.draft.Add(of)}
	d.items = append(d.items, item)
	return item
}

func (d *decoder) item(index *int, raw json.RawMessage, done bool) error {
	var o outputItem
	if err := json.Unmarshal(raw, &o); err != nil {
		return err
	}
	of, known := o.blockType()
	if !known {
		return nil
	}
	if !done {
		part := d.start(of, index, o.ID).part
		part.ID, part.Name = o.CallID, o.Name
		d.draft.Write(part, string(o.Arguments))
		return nil
	}
	item := d.find(of, index, o.ID)
	item.done = true
	part := item.part
	part.ID, part.Name = cmp.Or(o.CallID, part.ID), cmp.Or(o.Name, part.Name)
	d.draft.Settle(part, o.content())
	switch {
	case o.Encrypted != "":
		part.State = provider.JSON(state{Item: raw})
	case of != journal.BlockReasoning && o.ID+o.Phase != "":
		part.State = provider.JSON(state{ID: o.ID, Phase: o.Phase})
	}
	return nil
}

func (o outputItem) blockType() (of journal.BlockType, known bool) {
	switch o.Type {
	case "message":
		return journal.BlockText, true
	case "reasoning":
		return journal.BlockReasoning, true
	case "function_call":
		return journal.BlockCall, true
	}
	return "", false
}

func (o outputItem) content() string {
	var texts []string
	for _, t := range slices.Concat(o.Summary, o.Content) {
		texts = append(texts, t.Text+t.Refusal)
	}
	if o.Type == "reasoning" {
		return strings.Join(texts, "\n\n")
	}
	return strings.Join(texts, "") + string(o.Arguments)
}

func (d *decoder) finish(outcome string, r *response) error {
	if u := r.Usage; u != nil {
		cached := u.InputDetails
		d.draft.Usage = journal.Usage{
			Input: max(u.Input-cached.Cached-cached.CacheWrite, 0), CacheRead: cached.Cached, CacheWrite: cached.CacheWrite,
			Output: u.Output, Reasoning: u.OutputDetails.Reasoning, Cost: u.MicroDollars(),
		}
	}
	switch {
	case provider.IsSet(r.Error):
		return provider.StreamError(r.Error)
	case outcome == "failed" || r.Status == "failed" || r.Status == "cancelled":
		return &provider.Error{Kind: provider.KindTransient, Message: "the provider gave up on the reply and did not say why"}
	case r.Incomplete.Reason == "content_filter":
		d.draft.Finish = journal.FinishFiltered
	case outcome == "incomplete" || r.Status == "incomplete":
		d.draft.Finish = journal.FinishLength
	default:
		d.draft.Finish = journal.FinishStop
	}
	if len(d.items) > 0 {
		return nil
	}
	for _, raw := range r.Output { // a server that streamed nothing before its last event
		if err := d.item(nil, raw, true); err != nil {
			return err
		}
	}
	return nil
}

func (*decoder) End() {}
