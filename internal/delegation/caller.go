package delegation

import (
	"cmp"
	"context"
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/inbox"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

var errCallerStopped = fault.New(fault.Conflict, "conversation_stopped", "the conversation has been stopped, so it starts nothing more")

// Caller is who asks for work: a tool call or, with only a conversation, a person.
type Caller struct {
	ConversationID string
	// Epoch is that of the run which makes the tool call.
	Epoch      int64
	ToolCallID string
	// ReplySeq and Ordinal locate the tool call in the journal.
	ReplySeq   int64
	Ordinal    int
	Unattended bool
	// Park tells the run that the call has a wait open.
	Park func()
}

// IsPerson reports whether the work is asked for outside any turn.
func (c Caller) IsPerson() bool { return c.ToolCallID == "" }

func (c Caller) waitKey(resultID string) waits.Key {
	return waits.Key{ConversationID: c.ConversationID, ReplySeq: c.ReplySeq, Ordinal: c.Ordinal, Kind: waits.Result, Subject: resultID}
}

// Request is something to create for a caller, once.
type Request struct {
	Caller     Caller
	Foreground bool
	// Prepare checks the request, outside the transaction.
	Prepare func(context.Context) error
	// Create does the work with the caller's conversation locked. If it makes
	// nothing, it has opened a wait, and is called again after that.
	Create func(context.Context, conversations.Conversation) (delegations.Request, error)
}

// Once carries a request out, unless its tool call has done so before, and
// waits for the result if it is in the foreground. A refusal leaves nothing.
func (s *Service) Once(ctx context.Context, r Request) (sdk.Handle, error) {
	made, found, err := s.Store.Delegations.FindRequest(ctx, r.Caller.ConversationID, r.Caller.ToolCallID)
	if err == nil && !found {
		if err = r.Prepare(ctx); err == nil {
			err = s.Store.DB.Tx(ctx, func(ctx context.Context) (err error) {
				made, err = s.create(ctx, r)
				return err
			})
		}
	}
	if err == nil && made == (delegations.Request{}) {
		r.Caller.Park()
		err = sdk.ErrWaiting
	}
	if err != nil || !r.Foreground {
		return sdk.Handle{ID: made.SubjectID}, err
	}
	result, err := s.await(ctx, r.Caller, made.ResultID)
	return sdk.Handle{ID: made.SubjectID, Result: result}, err
}

func (s *Service) create(ctx context.Context, r Request) (made delegations.Request, err error) {
	c, err := s.LockCaller(ctx, r.Caller)
	if err != nil {
		return made, err
	}
	if made, err = r.Create(ctx, c); err != nil || r.Caller.IsPerson() || made == (delegations.Request{}) {
		return made, err
	}
	if r.Foreground { // opened here, so that no result can come before its wait
		if err := s.Store.Waits.Open(ctx, r.Caller.waitKey(made.ResultID), []byte("{}")); err != nil {
			return made, err
		}
	}
	return made, s.Store.Delegations.NoteRequest(ctx, c.ID, r.Caller.ToolCallID, made)
}

// LockCaller locks the caller's conversation. It refuses a run that has lost its
// claim, and one that a stop has overtaken, whose children nobody would stop.
func (s *Service) LockCaller(ctx context.Context, caller Caller) (conversations.Conversation, error) {
	c, err := s.Store.Conversations.Lock(ctx, caller.ConversationID)
	if err != nil {
		return c, err
	}
	if !caller.IsPerson() && c.Epoch != caller.Epoch {
		return c, conversations.ErrFenced
	}
	if c.ParentID() != "" {
		if _, open, err := s.openCall(ctx, c.ID); !open {
			return c, cmp.Or[error](err, errCallerStopped)
		}
	}
	stopping, err := s.Store.Inbox.HasStop(ctx, c.ID)
	if stopping && !caller.IsPerson() {
		return c, errCallerStopped
	}
	return c, err
}

// await returns a foreground result, which waits in the caller's inbox like any
// other. The turn acknowledges it with the tool's result. It returns nil when
// the work has been moved to the background.
func (s *Service) await(ctx context.Context, caller Caller, resultID string) (*sdk.Result, error) {
	wait, err := s.Store.Waits.Find(ctx, caller.waitKey(resultID))
	if err != nil {
		return nil, err
	}
	if wait.Answer == nil {
		caller.Park()
		return nil, sdk.ErrWaiting
	}
	pending, err := s.Store.Inbox.Pending(ctx, caller.ConversationID)
	i := slices.IndexFunc(pending, func(row inbox.Row) bool { return row.Key == inbox.ResultKey(resultID) })
	if i < 0 {
		return nil, err
	}
	input := pending[i].Input
	return &sdk.Result{Text: input.Text, IsError: input.IsError, Note: "[" + input.About + "]", ResultID: resultID}, nil
}

// Background lets a turn go on that waits for a result, which then reaches it
// as a background one does.
func (s *Service) Background(ctx context.Context, conversationID, resultID string) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		c, err := s.Store.Conversations.Lock(ctx, conversationID)
		if err != nil {
			return err
		}
		waited, err := s.endWaiting(ctx, c, resultID, waits.Result)
		if err == nil && !waited {
			return fault.New(fault.Conflict, "not_in_foreground", "the conversation is not waiting for that result")
		}
		return err
	})
}

func (s *Service) endWaiting(ctx context.Context, c conversations.Conversation, resultID string, kinds ...waits.Kind) (waited bool, err error) {
	s.wakeAfterCommit(ctx, c)
	if waited, err = s.Store.Waits.Resolve(ctx, c.ID, resultID, kinds...); waited {
		err = s.Store.Conversations.Wake(ctx, c.ID)
	}
	return waited, err
}
