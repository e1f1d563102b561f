package manage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/deletions"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// The participants. Their names are stored, and shown when one blocks.
const (
	conversationsPart = "conversations"
	computerPart      = "computer"
	sandboxPart       = "sandbox"
	pluginPart        = "plugin "
	filesPart         = "files"
	// membersPart is what the last transaction is blocked by.
	membersPart = "members"
)

func (s *Service) participantsOf(p projects.Project, choice Choice) []string {
	parts := []string{conversationsPart, sandboxPart}
	if p.Kind == string(sdk.ProjectLocal) {
		parts[1] = computerPart
	}
	for _, plugin := range s.Plugins.ProjectCleaners() {
		parts = append(parts, pluginPart+plugin)
	}
	if choice.DeleteFiles {
		parts = append(parts, filesPart)
	}
	return parts
}

// attempt goes on from the last acknowledgement. Attempts at one project share a run.
func (s *Service) attempt(ctx context.Context, id string) (Progress, error) {
	progress, err, _ := s.attempts.Do(id, func() (any, error) { return s.advance(ctx, id) })
	return progress.(Progress), err
}

func (s *Service) advance(ctx context.Context, id string) (Progress, error) {
	p, err := s.Store.Projects.Get(ctx, id)
	if errors.Is(err, projects.ErrNotFound) {
		return Progress{Done: true}, nil
	} else if err != nil {
		return Progress{}, err
	}
	d, err := s.Store.Deletions.Get(ctx, id)
	for ; err == nil && d.Acknowledged < len(d.Participants); d.Acknowledged++ {
		if err := s.takeStep(ctx, p, &d); err != nil {
			return s.block(ctx, d, d.Participants[d.Acknowledged], err)
		}
		d.BlockedBy, d.Reason, err = "", "", s.Store.Deletions.Acknowledge(ctx, d)
	}
	if err != nil {
		return Progress{}, err
	}
	if err := s.finish(ctx, d); err != nil {
		return s.block(ctx, d, membersPart, err)
	}
	d.BlockedBy, d.Reason = "", ""
	return Progress{d, true}, nil
}

func (s *Service) block(ctx context.Context, d deletions.Deletion, by string, cause error) (Progress, error) {
	if errors.Is(cause, db.ErrUnavailable) || ctx.Err() != nil {
		return Progress{}, cause
	} else if d.BlockedBy == by && d.Reason == cause.Error() {
		return Progress{Deletion: d}, nil
	}
	d.BlockedBy, d.Reason = by, cause.Error()
	return Progress{Deletion: d}, errors.Join(s.Store.Deletions.Block(ctx, d.ProjectID, by, d.Reason), s.announce(ctx, d.ProjectID))
}

// takeStep is safe to repeat, whichever the participant.
func (s *Service) takeStep(ctx context.Context, p projects.Project, d *deletions.Deletion) (err error) {
	switch part := d.Participants[d.Acknowledged]; part {
	case conversationsPart:
		err = s.eachBusy(ctx, p.ID, s.halt)
	case computerPart: // on connecting it ends what was stopped while it was away
		_, err = s.Projects.Computers.Reach(ctx, p.ID)
	case sandboxPart:
		err = s.Projects.Sandboxes.Remove(ctx, p.ID)
	case filesPart:
		d.Kept, err = s.removeFiles(ctx, p, d.Paths)
	default:
		return s.Plugins.CleanUpProject(ctx, strings.TrimPrefix(part, pluginPart), describe(p))
	}
	if errors.Is(err, remote.ErrOffline) {
		return fmt.Errorf("the computer %s is offline: connect it, or revoke it", p.Name)
	} else if errors.Is(err, computer.ErrRevoked) {
		return nil
	}
	return err
}

func (s *Service) eachBusy(ctx context.Context, projectID string, do func(context.Context, conversations.Conversation) error) error {
	busy, err := s.Store.Deletions.Busy(ctx, projectID)
	for i := 0; i < len(busy) && err == nil; i++ {
		var c conversations.Conversation
		if c, err = s.Store.Conversations.Get(ctx, busy[i]); err == nil {
			err = do(ctx, c)
		}
		if errors.Is(err, conversations.ErrNotFound) {
			err = nil
		}
	}
	return err
}

func (s *Service) halt(ctx context.Context, c conversations.Conversation) error {
	err := s.Delegation.Stop(ctx, c)
	if err == nil {
		s.engine.Forget(ctx, c)
	}
	return err
}

// removeFiles returns the paths that it leaves, because they are no longer what was confirmed.
func (s *Service) removeFiles(ctx context.Context, p projects.Project, paths []string) (kept []string, err error) {
	refusals := []error{executor.ErrElsewhere, project.ErrShared, sdk.ErrOutsideRoots, sdk.ErrProtected, computer.ErrRevoked}
	for _, path := range paths {
		err := s.Projects.RemoveTree(ctx, p, path)
		if slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
			kept = append(kept, path)
		} else if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func describe(p projects.Project) sdk.Project {
	return sdk.Project{ID: p.ID, Name: p.Name, Kind: sdk.ProjectKind(p.Kind), Root: p.Path}
}
