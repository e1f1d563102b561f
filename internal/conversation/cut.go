package conversation

import (
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
)

// cut is a branch in two parts, for a fork or a rewind to go on from the first.
type cut struct{ kept, dropped []journal.Entry }

// findMessage returns the position of a message in a branch.
func findMessage(branch []journal.Entry, seq int64) (int, error) {
	if i := slices.IndexFunc(branch, func(e journal.Entry) bool { return e.Seq == seq }); i >= 0 {
		if role, _ := journal.Display(branch[i].Payload); role != journal.RoleHidden {
			return i, nil
		}
	}
	return 0, fault.New(fault.NotFound, "message_not_found", "the conversation has no message %d", seq)
}

// cutBefore drops the entry at a position, and cutAfter keeps it. Neither parts a
// person's command from its call.
func cutBefore(branch []journal.Entry, i int) cut {
	if branch[i].Payload.Kind() == journal.KindCommand && i > 0 {
		i--
	}
	return cut{branch[:i], branch[i:]}
}

func cutAfter(branch []journal.Entry, i int) cut {
	if i++; i < len(branch) && branch[i].Payload.Kind() == journal.KindCommand {
		i++
	}
	return cut{branch[:i], branch[i:]}
}

// leaf is the last entry that is kept, or zero.
func (c cut) leaf() int64 {
	if len(c.kept) == 0 {
		return 0
	}
	return c.kept[len(c.kept)-1].Seq
}

// madeHere is the position in the dropped part from which nothing is imported.
func (c cut) madeHere() int {
	for i, entry := range slices.Backward(c.dropped) {
		if journal.IsImportNote(entry) {
			return i + 1
		}
	}
	return 0
}

// closing returns what brings the kept part to rest, and its latest setup.
func (c cut) closing() ([]journal.Payload, *journal.Setup) {
	var state journal.State
	for _, entry := range c.kept {
		state.Apply(entry)
	}
	payloads := state.Closing()
	own := c.madeHere()
	if own > 0 { // what is kept is still imported
		payloads, state.Setup = append(payloads, c.dropped[own-1].Payload), nil
	}
	// The conversation stays where it has moved to, so the model must still hear of that.
	for _, entry := range slices.Backward(c.dropped[own:]) {
		if note, ok := entry.Payload.(*journal.Input); ok && note.Source == journal.SourceMove {
			return append(payloads, note), state.Setup
		}
	}
	return payloads, state.Setup
}

// contextTokens is the size of the last request of the kept part.
func (c cut) contextTokens() int {
	for _, entry := range slices.Backward(c.kept) {
		if reply, ok := entry.Payload.(*journal.Reply); ok {
			return int(reply.Usage.Prompt())
		}
	}
	return 0
}
