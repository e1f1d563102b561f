package openaichat

import (
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string             `json:"name"`
		Arguments provider.Arguments `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

// calls sorts deltas into calls. Servers repeat and omit both indexes and ids,
// so neither alone says where a delta belongs.
type calls struct{ started []startedCall }

type startedCall struct {
	index *int
	part  *provider.Part
}

func (c *calls) add(draft *provider.Draft, d callDelta) {
	part := c.find(d)
	if part == nil || beginsAnother(part, d) {
		part = draft.Add(journal.BlockCall)
		c.started = append(c.started, startedCall{d.Index, part})
	}
	if part.ID == "" {
		part.ID = d.ID
	}
	// A name comes once, again in every delta, or in pieces.
	if name := d.Function.Name; strings.HasPrefix(name, part.Name) {
		part.Name = name
	} else {
		part.Name += name
	}
	if provider.IsSet(d.ExtraContent) {
		part.State = provider.JSON(state{Extra: d.ExtraContent})
	}
	draft.Write(part, string(d.Function.Arguments))
}

// find returns the newest call at the delta's index, preferring one with its id.
func (c *calls) find(d callDelta) *provider.Part {
	var newest *provider.Part
	for i := len(c.started) - 1; i >= 0; i-- {
		call := c.started[i]
		if d.Index != nil && call.index != nil && *d.Index != *call.index {
			continue
		}
		if d.ID == "" || d.ID == call.part.ID {
			return call.part
		}
		if newest == nil {
			newest = call.part
		}
	}
	return newest
}

func beginsAnother(part *provider.Part, d callDelta) bool {
	name, arguments := d.Function.Name, strings.TrimSpace(string(d.Function.Arguments))
	switch {
	case d.ID != "" && part.ID != "" && d.ID != part.ID:
		// A few servers mint an id for every piece of the same arguments.
		return name != "" || part.Content() == "" && part.Name == "" || isWhole(part)
	case name == "" || part.Name == "":
		return false
	case name != part.Name:
		return part.Content() != "" || d.Index == nil && d.ID == ""
	}
	// The same name again: a second call, or an echo with the next piece.
	isEcho := arguments == "" && (d.Index != nil || d.ID != "")
	return !isEcho && isWhole(part)
}

func isWhole(part *provider.Part) bool {
	arguments := strings.TrimSpace(part.Content())
	return strings.HasSuffix(arguments, "}") && json.Valid([]byte(arguments))
}
