package memory

import (
	"context"
	_ "embed"
	"time"

	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/store/chores"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// dreamType marks a dream's conversation. No definition can have that name.
	dreamType    = "(dream)"
	reclaimBatch = 500
)

//go:embed dream.md
var dreamDirective string

// dream forks a conversation that has rested since its last exchange.
func (s *Service) dream(ctx context.Context, chore chores.Chore) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		c, err := s.Store.Conversations.Get(ctx, chore.ConversationID)
		if err == nil {
			err = s.Store.Accounts.Hold(ctx, c.AccountID)
		}
		if err == nil {
			c, err = s.Store.Conversations.Lock(ctx, c.ID)
		}
		if err != nil {
			return err
		}
		// One that is busy again is owed a dream by the end of that turn.
		if err := s.Store.Chores.Finish(ctx, chore); err != nil || c.Status != conversations.Idle || c.Archived || !s.Settings.Current().Dream {
			return err
		}
		if last, err := s.Store.Entries.MessagesBefore(ctx, c.ID, c.LastSeq+1, 1); len(last) == 0 {
			return err // it has been cleared
		}
		project, err := s.Store.Projects.Get(ctx, c.ProjectID)
		if err != nil || project.Closed {
			return err
		} else if project.Kind == string(sdk.ProjectLocal) && !s.Delegation.Projects.Computers.Online(project.ID) {
			return s.Store.Chores.Add(ctx, chore, time.Hour) // it would show as waiting for the computer
		}
		tools := []string{sdk.ToolSearch}
		for _, tool := range s.Delegation.Plugins.Tools() {
			if tool.Plugin == Plugin {
				tools = append(tools, tool.Name)
			}
		}
		fork, err := s.Delegation.ForkAside(ctx, c, delegation.Aside{Title: "Dream", Type: dreamType, Tools: tools, Directive: dreamDirective})
		if err != nil {
			return err
		}
		return s.Store.Chores.Add(ctx, chores.About(fork.ID, chores.Reclaim, fork.LastSeq), 0)
	})
}

// reclaim removes what a dream has inherited. Its own messages and its usage stay.
func (s *Service) reclaim(ctx context.Context, c chores.Chore) error {
	found, err := s.Store.Chores.Reclaim(ctx, c.ConversationID, c.Position, reclaimBatch)
	if err != nil {
		return err
	} else if found {
		return s.Store.Chores.Add(ctx, c, 0)
	}
	return s.Store.Chores.Finish(ctx, c)
}
