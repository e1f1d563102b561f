package turn

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/inbox"
)

// opening is a message for a conversation at rest. To accept it, to claim the
// conversation and to read the inbox then take one commit and one round trip.
type opening struct {
	accept func(context.Context) error
	// committed gets false if the message may not have been accepted.
	committed chan bool
}

// acceptAtRest reports whether it has accepted a message. If not, the caller
// does that by itself, which is safe to repeat.
func (e *Engine) acceptAtRest(id string, accept func(context.Context) error) bool {
	o := &opening{accept, make(chan bool, 1)}
	_, taken := e.wakeWith(id, o)
	return taken && <-o.committed
}

// open is [run.claim] for a slot that has an opening.
func (r *run) open(id string) error {
	o := r.slot.opening
	r.slot.opening = nil
	r.slot.mail.Store(false)
	var claim conversations.Claim
	var queue []inbox.Row
	claimIt := func(ctx context.Context, id string) (conversations.Claim, error) {
		return r.Store.Conversations.Claim(ctx, id, r.LeaseHolder)
	}
	err := r.Store.DB.Together(r.writing, o.accept, db.Into(&claim, claimIt, id), db.Into(&queue, r.Store.Inbox.Pending, id))
	unclaimed := errors.Is(err, conversations.ErrNotClaimed)
	if o.committed <- err == nil || unclaimed; unclaimed {
		return err
	} else if err != nil {
		return r.claim(id)
	}
	r.hold(claim)
	r.queue, r.queueRead = queue, true
	return nil
}
