package turn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
)

// How often a paused turn looks for the database.
const (
	firstPause   = 25 * time.Millisecond
	longestPause = time.Second
)

var errShuttingDown = errors.New("the daemon is shutting down")

type write func(context.Context) error

// writer collects what a run has decided since its last commit. The run's state
// is ahead of the database by that much, so nothing is dispatched, and nothing
// published, until it is committed: in one transaction and one round trip.
type writer struct {
	entries []journal.Entry
	writes  []write
	// ledgers lock rows that conversations share, and so go last.
	ledgers []write
	dirty   bool
	// recalledIDs are the memories whose uses the commit counts.
	recalledIDs []string
	// query, if set, is a read that travels with the commit.
	query func(context.Context) error

	commits       int64
	committedLeaf int64
}

// stage appends an entry to the branch.
func (r *run) stage(payload journal.Payload) error {
	stored, payload, err := journal.Encode(payload)
	if err != nil {
		return err
	}
	r.LastSeq++
	entry := journal.Entry{Seq: r.LastSeq, Parent: r.leaf, At: time.Now().Truncate(time.Microsecond), Payload: payload, JSON: stored}
	r.apply(entry)
	r.entries, r.dirty = append(r.entries, entry), true
	r.referToAttachments(entry)
	return nil
}

func (w *writer) stageWrite(write write)  { w.writes, w.dirty = append(w.writes, write), true }
func (w *writer) stageLedger(write write) { w.ledgers, w.dirty = append(w.ledgers, write), true }

// commit stores what is staged under the fence, and then publishes it.
func (r *run) commit() error {
	if !r.dirty {
		return nil
	}
	fence := conversations.Fence{
		ConversationID: r.ID, Epoch: r.Epoch, Write: r.commits + 1,
		Leaf: r.committedLeaf, Appended: len(r.entries), RecoveryAttempts: r.attempts,
	}
	err := r.whileUnavailable(r.writing, func() error { return r.Store.Conversations.Commit(r.writing, fence, r.writeStaged) })
	if err != nil {
		return err
	}
	for _, entry := range r.entries {
		r.committedLeaf = entry.Seq
		r.Events.Publish(r.topic, events.Committed{Entry: entry})
	}
	if len(r.ledgers) > 0 {
		r.Events.Publish(events.Account(r.AccountID), events.UsageChanged{})
	}
	r.writer = writer{commits: fence.Write, committedLeaf: r.committedLeaf}
	return nil
}

func (r *run) writeStaged(ctx context.Context) error {
	appendEntry := r.Store.Entries.Append
	if r.ParentID() != "" {
		appendEntry = r.Store.Entries.AppendUnsearched
	}
	for _, entry := range r.entries {
		if err := appendEntry(ctx, r.ID, entry); err != nil {
			return err
		}
	}
	for _, write := range slices.Concat(r.writes, r.ledgers) {
		if err := write(ctx); err != nil {
			return err
		}
	}
	if r.query == nil {
		return nil
	}
	return r.Store.DB.EndBatch(ctx, r.query)
}

// commitAndRead is a commit and then a [read], in the one round trip.
func commitAndRead[T any](r *run, query func(context.Context) (T, error)) (value T, err error) {
	answered := false
	r.query = func(ctx context.Context) (err error) {
		value, err = query(ctx)
		answered = err == nil
		return err
	}
	err = r.commit()
	if r.query = nil; err != nil || answered {
		return value, err
	}
	// Nothing was staged, or a try whose acknowledgement was lost had committed it.
	return read(r, query)
}

// release ends the claim with the last commit.
func (r *run) release(status conversations.Status, failure string) error {
	if r.place.Computer != "" && status != conversations.Waiting { // a stop ends that wait too
		r.stageWrite(func(ctx context.Context) error {
			_, err := r.Store.Waits.EndForComputer(ctx, r.ID)
			return err
		})
	}
	r.stageWrite(func(ctx context.Context) error { return r.Store.Conversations.Release(ctx, r.ID, status, failure) })
	if err := r.commit(); err != nil {
		return err
	}
	r.released = true
	r.Announce(r.Conversation)
	return nil
}

// read runs a query, and waits for the database if it is away.
func read[T any](r *run, query func(context.Context) (T, error)) (value T, err error) {
	err = r.whileUnavailable(r.toolsRunning, func() error {
		value, err = query(r.writing)
		return err
	})
	return value, err
}

// whileUnavailable repeats try for as long as the database is away, which
// pauses the turn, or until patience ends.
func (r *run) whileUnavailable(patience context.Context, try func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err != nil && r.writing.Err() != nil {
			return errShuttingDown
		}
		if !errors.Is(err, db.ErrUnavailable) {
			return err
		}
		if pause == firstPause {
			r.Events.Publish(r.topic, events.Notice{Code: "database_unavailable", Message: "the database is unavailable: the turn goes on when it returns"})
		}
		select {
		case <-patience.Done():
			return errShuttingDown
		case <-time.After(pause):
		}
	}
}
