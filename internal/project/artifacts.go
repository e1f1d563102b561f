package project

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/store/artifacts"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	tidyEvery = time.Hour
	// removalPatience keeps a computer that does not answer from holding up the others.
	removalPatience = 30 * time.Second
)

// Tidy removes the server's files that commits have given up, and hints that
// computers have some too. What fails is left to [Service.SweepArtifacts].
func (s *Service) Tidy(ctx context.Context) {
	_ = s.carryOut(context.WithoutCancel(ctx), artifacts.Server) // the sweep reports it
	if s.AlsoTidy != nil {
		s.AlsoTidy(ctx)
	}
	s.HintArtifacts()
}

// Move puts a locked conversation elsewhere. The copy of its plan that it leaves
// behind is removed after the commit, and its next run makes one in the new place.
func (s *Service) Move(ctx context.Context, conversationID string, to Place) error {
	if err := s.store.Artifacts.IntendLeaving(ctx, conversationID, to.ProjectID); err != nil {
		return err
	}
	return s.store.Conversations.Move(ctx, conversationID, to.ProjectID, to.WorkDir)
}

// HintArtifacts has the sweep run soon. It never blocks.
func (s *Service) HintArtifacts() {
	select {
	case s.untidy <- struct{}{}:
	default:
	}
}

// SweepArtifacts carries out intents now, hourly and when hinted, until ctx ends.
func (s *Service) SweepArtifacts(ctx context.Context, logger *slog.Logger) {
	for ctx.Err() == nil {
		targets, err := s.store.Artifacts.Targets(ctx)
		for _, target := range targets {
			err = errors.Join(err, s.carryOut(ctx, target))
		}
		if err != nil && ctx.Err() == nil {
			logger.Warn("some files of deleted or cleared conversations remain, and will be tried again", "error", err)
		}
		select {
		case <-s.untidy:
		case <-time.After(tidyEvery):
		case <-ctx.Done():
		}
	}
}

// carryOut works through one target's intents. An offline computer defers its
// own, and a revoked one drops them.
func (s *Service) carryOut(ctx context.Context, target string) (failures error) {
	for after := int64(0); ; {
		read := time.Now()
		due, err := s.store.Artifacts.Due(ctx, target, after)
		if len(due) == 0 {
			return errors.Join(failures, err)
		}
		for _, intent := range due {
			intent.Age += time.Since(read) // or it would take what was stored after the clearing
			switch err := s.removeArtifacts(ctx, target, intent); {
			case errors.Is(err, remote.ErrOffline), errors.Is(err, context.DeadlineExceeded):
				return failures
			case errors.Is(err, computer.ErrRevoked):
				return s.store.Artifacts.Drop(ctx, target)
			case err == nil:
				failures = errors.Join(failures, s.store.Artifacts.Done(ctx, intent.ID))
			case failures == nil:
				failures = err
			}
			after = intent.ID
		}
	}
}

func (s *Service) removeArtifacts(ctx context.Context, target string, intent artifacts.Intent) error {
	if intent.Referred {
		return nil
	} else if intent.Path != "" {
		return removeAttachment(intent.Path)
	}
	removal := remote.Removal{Scope: remote.Scope{Outputs: intent.ConversationID}, Whole: intent.Whole, Name: intent.Name, Age: intent.Age}
	if target == artifacts.Server {
		c := conversations.Conversation{ID: intent.ConversationID, Options: conversations.Options{AccountID: intent.AccountID}}
		return removal.On(executor.New(s.serverScope(c)))
	}
	peer, err := s.Computers.Reach(ctx, target)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, removalPatience)
	defer cancel()
	return peer.Remove(ctx, removal)
}
