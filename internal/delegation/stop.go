package delegation

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/delegations"
)

const stoppedReason = "The sub-agent was stopped."

// Stop ends a conversation's turn and all under it, in one transaction. Each
// open call gets its one result. Only the stopped conversation's own parent is
// woken by one.
func (s *Service) Stop(ctx context.Context, c conversations.Conversation) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if c.ParentID() == "" {
			if err := s.stopTree(ctx, c.ID); err != nil {
				return err
			}
			return s.Store.Goals.Pause(ctx, c.ID, "The conversation was stopped.")
		}
		parent, err := s.Store.Conversations.Lock(ctx, c.ParentID())
		if err != nil {
			return err
		}
		call, open, err := s.openCall(ctx, c.ID)
		if !open {
			return errors.Join(err, s.stopTree(ctx, c.ID))
		}
		return s.stopCall(ctx, parent, call, ending{status: delegations.Stopped, reason: stoppedReason})
	})
}

// StopAccount ends all the work of an account.
func (s *Service) StopAccount(ctx context.Context, accountID int64) ([]conversations.Conversation, error) {
	all, err := s.Store.Conversations.OfAccount(ctx, accountID)
	for _, c := range all {
		if c.ParentID() != "" {
			continue
		}
		if stopErr := s.Stop(ctx, c); !errors.Is(stopErr, conversations.ErrNotFound) {
			err = errors.Join(err, stopErr)
		}
	}
	return all, err
}

// StopCalls ends a locked conversation's open calls for one workflow, or for ""
// all of them. Their results start no turn.
func (s *Service) StopCalls(ctx context.Context, parent conversations.Conversation, workflowID string) error {
	open, err := s.Store.Delegations.OpenOfParent(ctx, parent.ID)
	for i := 0; i < len(open) && err == nil; i++ {
		if workflowID == "" || open[i].WorkflowID == workflowID {
			err = s.stopCall(ctx, parent, open[i], ending{status: delegations.Stopped, reason: stoppedReason, quiet: true})
		}
	}
	return err
}

func (s *Service) stopCall(ctx context.Context, parent conversations.Conversation, call delegations.Call, how ending) error {
	if err := s.stopTree(ctx, call.ChildID); err != nil && !errors.Is(err, conversations.ErrNotFound) {
		return err
	}
	return s.end(ctx, parent, call, how)
}

// stopTree locks a conversation before it lists its children, so that none can
// be started behind its back.
func (s *Service) stopTree(ctx context.Context, id string) error {
	c, err := s.Store.Conversations.Lock(ctx, id)
	if err != nil {
		return err
	}
	if err := s.StopCalls(ctx, c, ""); err != nil {
		return err
	}
	if err := s.Workflows.StopAll(ctx, c); err != nil {
		return err
	}
	s.Store.DB.AfterCommit(ctx, func() { s.Turns.Halt(c) })
	if c.Status == conversations.Idle || c.Status == conversations.Failed {
		return nil
	}
	return s.Store.Inbox.AcceptStop(ctx, c.ID)
}
