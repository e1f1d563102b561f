package turn

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/store/conversations"
)

// Relayed is file work that a run in a runner needs for its own bookkeeping, on
// a target that only the daemon reaches. Its tools run in the daemon whole.
type Relayed struct {
	ConversationID string
	Epoch          int64
	// Operation is nil to ask only whether the target is there.
	Operation *remote.Operation
}

// locate gives the run its target, as its standing is now.
func (r *run) locate() {
	if r.place = r.Projects.Target(r.Claim); r.place.Linked && r.daemon != nil {
		r.place.Executor = remote.Relay(func(ctx context.Context, o remote.Operation) (remote.Answer, error) { return r.relay(ctx, &o) })
	}
}

func (r *run) relay(ctx context.Context, o *remote.Operation) (remote.Answer, error) {
	return r.daemon.Relay(ctx, Relayed{ConversationID: r.ID, Epoch: r.Epoch, Operation: o})
}

// runRelayed is the daemon's side of [run.relay]. The target comes from the
// daemon's own claim, and from the account's standing as it is now.
func (e *Engine) runRelayed(ctx context.Context, claim conversations.Claim, o *remote.Operation) (remote.Answer, error) {
	switch {
	case o == nil && e.Projects.Offline(ctx, claim.ProjectID):
		return remote.Answer{}, remote.ErrOffline
	case o == nil:
		return remote.Answer{}, nil
	case o.Mutates():
		return remote.Answer{}, errors.New("a runner changes files only through a tool call")
	}
	r := &run{Engine: e, Claim: claim, session: new(session), work: ctx}
	if _, err := r.refreshAuthority(read, r.Store.Rules.AuthorityToRead); err != nil {
		return remote.Answer{}, err
	}
	answer := remote.Perform(ctx, r.place.Executor, *o)
	return answer, r.place.Trouble()
}
