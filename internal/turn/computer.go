package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/inbox"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

// errLinkDown ends a step that could not read what it needs from its computer.
// Nothing that rests on those reads has been staged, so the step is taken again.
var errLinkDown = errors.New("the link to the computer is down")

// computerAway reports whether the run must wait for its computer.
func (r *run) computerAway() bool {
	if r.place.Computer == "" {
		return false
	}
	r.locate() // a step is pinned to one connection
	if r.daemon != nil {
		_, err := r.relay(r.writing, nil)
		return errors.Is(err, remote.ErrOffline)
	}
	return r.Projects.Offline(r.writing, r.ProjectID)
}

// awaitComputer rests with the queue as it is, and spends no recovery attempt.
func (r *run) awaitComputer() error {
	r.queue = nil // so that the run does not count as unfinished
	return r.park(&parked{
		waits.Key{ConversationID: r.ID, Kind: waits.Computer, Subject: r.place.Computer},
		WaitRequest{ComputerID: r.place.Computer, Reason: fmt.Sprintf("the computer %s is offline", r.ProjectName)},
	})
}

// checkLink follows reads whose failure would otherwise pass for absence.
func (r *run) checkLink() error {
	if r.place.Trouble() != nil {
		return errLinkDown
	}
	return nil
}

// afterTrouble is what a call comes to if the link failed under it.
func (c *call) afterTrouble(o outcome) outcome {
	switch trouble := c.place.Trouble(); {
	case trouble == nil:
		return o
	case c.tool.Repeatable || errors.Is(trouble, remote.ErrOffline):
		return outcome{err: errLinkDown}
	case o.err != nil:
		return outcome{err: trouble}
	}
	o.result.Text, o.result.IsError = remote.ErrLost.Error()+"\n"+o.result.Text, true
	return o
}

// moved reports whether the conversation has left the computer that its calls
// were meant for.
func (r *run) moved() bool {
	return slices.ContainsFunc(r.queue, func(row inbox.Row) bool { return !isStop(row) && row.Input.Source == journal.SourceMove })
}

// countActivity adds a call that has run to its computer's day.
func (r *run) countActivity(c *call) {
	id := r.place.Computer
	var commands, edits int64
	switch {
	case id == "":
		return
	case c.intent.Effect == sdk.EffectCommand:
		commands = 1
	case c.intent.Effect == sdk.EffectEdit && !c.result.IsError:
		edits = 1
	default:
		return
	}
	r.stageLedger(func(ctx context.Context) error { return r.Store.Computers.Count(ctx, id, commands, edits) })
}
