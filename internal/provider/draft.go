package provider

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/journal"
)

// unnamedTool is the name of a call that came without one. No tool has it, so
// the model is told that the call failed.
const unnamedTool = "unnamed_tool"

// Draft is a reply that a [Decoder] is still building.
type Draft struct {
	// Finish stays empty until the stream gives a reason.
	Finish journal.Finish
	Usage  journal.Usage

	parts   []*Part
	onDelta func(Delta)
}

// Part is one block of a [Draft].
type Part struct {
	Type journal.BlockType
	// ID and Name are those of a call.
	ID, Name string
	State    json.RawMessage

	content strings.Builder
}

// Content is the part's text so far, or the arguments of a call.
func (p *Part) Content() string { return p.content.String() }

// Add starts a part after the others.
func (d *Draft) Add(of journal.BlockType) *Part {
	part := &Part{Type: of}
	d.parts = append(d.parts, part)
	return part
}

// AddAfter starts a part right after another, or first if that is nil.
func (d *Draft) AddAfter(previous *Part, of journal.BlockType) *Part {
	part := &Part{Type: of}
	d.parts = slices.Insert(d.parts, slices.Index(d.parts, previous)+1, part)
	return part
}

// Write extends a part and, unless that is a call, publishes the new text.
func (d *Draft) Write(part *Part, text string) {
	if text == "" {
		return
	}
	part.content.WriteString(text)
	if part.Type != journal.BlockCall && d.onDelta != nil {
		d.onDelta(Delta{Reasoning: part.Type == journal.BlockReasoning, Text: text})
	}
}

// Settle gives a part the whole content that a closing event repeats.
func (d *Draft) Settle(part *Part, whole string) {
	if rest, extends := strings.CutPrefix(whole, part.Content()); extends {
		d.Write(part, rest)
	} else if whole != "" {
		part.content.Reset()
		part.content.WriteString(whole)
	}
}

// partial is what is left of a reply that did not finish: its text.
func (d *Draft) partial() Reply {
	reply := Reply{Usage: d.Usage}
	for _, part := range d.parts {
		if part.Type != journal.BlockCall && part.Content() != "" {
			reply.Blocks = append(reply.Blocks, journal.Block{Type: part.Type, Text: part.Content()})
		}
	}
	return reply
}

func (d *Draft) finished() Reply {
	if d.Finish == journal.FinishFiltered {
		// A filter can end the stream anywhere, so no call or state is trusted.
		reply := d.partial()
		reply.Finish = d.Finish
		return reply
	}
	reply := Reply{Finish: d.Finish, Usage: d.Usage}
	ids := map[string]bool{}
	for _, part := range d.parts {
		switch {
		case part.Type != journal.BlockCall && (part.Content() != "" || part.State != nil):
			reply.Blocks = append(reply.Blocks, journal.Block{Type: part.Type, Text: part.Content(), State: part.State})
		case part.Type == journal.BlockCall && (part.ID != "" || part.Name != "" || !isBlank(part.Content())):
			reply.Blocks = append(reply.Blocks, journal.Block{Type: part.Type, Call: part.call(ids), State: part.State})
		}
	}
	if d.Finish == journal.FinishLength {
		markCut(reply.Blocks)
	}
	return reply
}

func (p *Part) call(taken map[string]bool) *journal.Call {
	call := &journal.Call{ID: p.ID, Name: p.Name, Arguments: p.Content()}
	if isBlank(call.ID) || taken[call.ID] {
		call.ID = NewCallID()
	}
	taken[call.ID] = true
	if isBlank(call.Name) {
		call.Name = unnamedTool
	}
	if isBlank(call.Arguments) {
		call.Arguments = "{}"
	}
	return call
}

// markCut marks the calls that the output limit ended. A call that comes last
// counts even when it parses, because some servers close its brackets for it.
func markCut(blocks []journal.Block) {
	for i, block := range blocks {
		if block.Call != nil {
			_, whole := block.Call.Object()
			block.Call.Cut = !whole || i == len(blocks)-1
		}
	}
}

// Arguments is the arguments of a call as a stream carries them: a JSON string
// by the book, but the object itself from some servers.
type Arguments string

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = Arguments(data)
	return nil
}

// IsSet reports whether a raw field is present and not null.
func IsSet(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }
