package conversation

import (
	"context"
	"time"
)

const (
	pruneEvery = time.Hour
	pruneBatch = 128
	// How long an empty conversation, and an attachment that nothing refers to, are kept.
	emptyFor  = 7 * 24 * time.Hour
	unusedFor = 24 * time.Hour
)

// Prune removes unused attachments and empty conversations, now and hourly,
// until ctx ends.
func (s *Service) Prune(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.prune(ctx); err != nil && ctx.Err() == nil {
			s.Logger.Warn("some empty conversations or unused attachments remain, and will be tried again", "error", err)
		}
		select {
		case <-time.After(pruneEvery):
		case <-ctx.Done():
		}
	}
}

func (s *Service) prune(ctx context.Context) error {
	defer s.Projects.HintArtifacts()
	for {
		unused, err := s.Store.Attachments.DeleteUnused(ctx, unusedFor, pruneBatch)
		if err != nil {
			return err
		}
		empty, err := s.Store.Conversations.PruneEmpty(ctx, emptyFor, pruneBatch)
		for _, c := range empty {
			s.engine.Announce(c)
		}
		if err != nil || max(unused, len(empty)) < pruneBatch {
			return err
		}
	}
}
