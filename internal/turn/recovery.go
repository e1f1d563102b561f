package turn

import (
	"context"
	"errors"
	"fmt"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/journal"
)

// maxRecoveryAttempts keeps a turn that kills its daemon from doing so for ever.
const maxRecoveryAttempts = 3

var errPanic = errors.New("internal error")

// recovery counts the crashes that a turn has resumed from without getting on.
type recovery struct {
	// attempts is committed with every write.
	attempts int
	// owesAttempt is set after a crash, until the first real dispatch.
	owesAttempt bool
	// replied is set once this run has had a reply of its own.
	replied bool
}

// exhausted reports whether the next dispatch would be one recovery too many.
func (r *run) exhausted() bool { return r.owesAttempt && r.attempts >= maxRecoveryAttempts }

func (r *run) failExhausted() error {
	return r.fail("recovery_limit", fmt.Sprintf(
		"the daemon or its runner went down during %d attempts in a row to resume it; send a message to try again", maxRecoveryAttempts))
}

// spendAttempt stages the attempt that a crash has left owing. It comes before
// the commit that precedes every model request and tool call.
func (r *run) spendAttempt() {
	if r.owesAttempt {
		r.owesAttempt, r.dirty = false, true
		r.attempts++
	}
}

// noteProgress starts the count again after a whole step: a reply, and the
// results of all its calls.
func (r *run) noteProgress() {
	if r.replied {
		r.attempts = 0
	}
}

func abandonment(cause error) *journal.End {
	end := &journal.End{Outcome: journal.OutcomeFailed, Code: "storage_failure", Reason: "its state could not be stored or read: " + cause.Error()}
	if errors.Is(cause, errPanic) {
		end.Code, end.Reason = "internal_error", cause.Error()
	}
	return end
}

// abandon fails a turn whose writes cannot commit, or whose journal cannot be
// read. What the run had staged is lost, so it starts from a new claim.
func (e *Engine) abandon(id string, s *slot, end *journal.End) {
	for _, journaled := range []bool{true, false} {
		r := &run{Engine: e, work: e.writing, slot: s, topic: events.Conversation(id)}
		if r.claim(id) != nil {
			return
		}
		if journaled && (r.load() != nil || r.stageEnd(end) != nil) {
			continue
		}
		r.stageWrite(func(ctx context.Context) error { return r.Store.Conversations.Abandon(ctx, id, end.Reason) })
		if r.commit() == nil {
			e.Announce(r.Conversation)
			return
		}
	}
	// The conversation is still working, so the sweep comes back to it.
	e.Events.Publish(events.Conversation(id), events.Notice{Code: end.Code, Message: end.Reason})
}
