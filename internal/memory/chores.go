package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/chores"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	maxAttempts = 3
	// chorePatience ends an attempt whose model never answers.
	chorePatience = 5 * time.Minute
	day           = 24 * time.Hour
	// fadeBudget is the most memories that the sweep takes from one owner in 24 hours.
	fadeBudget = 100
)

var errInterrupted = fault.New(fault.Unavailable, "chore_interrupted", "it was interrupted %d times", maxAttempts)

// Run does chores until ctx ends.
func (s *Service) Run(ctx context.Context) { s.sweeper.Run(ctx) }

// NoteExchange queues the upkeep that a finished turn calls for. It only writes,
// and so can be part of the commit that ends the turn.
func (s *Service) NoteExchange(ctx context.Context, conversationID string, endSeq int64) (err error) {
	values := s.Settings.Current()
	if values.Curator {
		err = s.Store.Chores.Add(ctx, chores.About(conversationID, chores.Curate, endSeq), 0)
	}
	if values.Dream && err == nil {
		err = s.Store.Chores.Add(ctx, chores.About(conversationID, chores.Dream, 0), time.Duration(values.DreamIdleMinutes*float64(time.Minute)))
	}
	return err
}

// Check hints that a conversation's run has ended.
func (s *Service) Check(c conversations.Conversation) {
	if c.Type == dreamType || (c.ParentID() == "" && s.Settings.Current().Curator) {
		s.sweeper.Hint(c.ID)
	}
}

func (s *Service) due(ctx context.Context) ([]string, error) {
	indexErr := s.startOwedReindexing(ctx)
	subjects, err := s.Store.Chores.Due(ctx)
	return subjects, cmp.Or(err, indexErr)
}

// visit runs a subject's chores. Each ends by finishing its row together with
// its outcome, so none is applied twice.
func (s *Service) visit(ctx context.Context, subject string) error {
	for {
		c, found, err := s.Store.Chores.Attempt(ctx, subject)
		if !found {
			return err
		}
		switch err := s.attempt(ctx, c); {
		case err == nil || errors.Is(err, chores.ErrSuperseded):
		case ctx.Err() != nil || errors.Is(err, db.ErrUnavailable):
			return err
		case c.Attempts < maxAttempts && mayPass(err):
			s.Logger.Warn("a chore of memory will be tried again", "kind", c.Kind, "subject", subject, "error", err)
			return s.Store.Chores.Postpone(ctx, c, time.Duration(s.Settings.Current().Retry.MaxDelayMs)*time.Millisecond)
		default:
			s.Logger.Warn("a chore of memory is given up", "kind", c.Kind, "subject", subject, "error", err)
			if err := s.giveUp(ctx, c, err); err != nil && !errors.Is(err, chores.ErrSuperseded) {
				return err
			}
		}
	}
}

func (s *Service) attempt(ctx context.Context, c chores.Chore) error {
	if c.Attempts > maxAttempts {
		return errInterrupted
	}
	ctx, cancel := context.WithTimeout(ctx, chorePatience)
	defer cancel()
	switch c.Kind {
	case chores.Curate:
		return s.curate(ctx, c)
	case chores.Dream:
		return s.dream(ctx, c)
	case chores.Reclaim:
		return s.reclaim(ctx, c)
	case chores.Fade:
		return s.fade(ctx, c)
	case chores.Reindex, chores.Recategorize:
		return s.advanceJob(ctx, c)
	case chores.MakeDigest:
		return s.makeDigest(ctx, c)
	}
	return invalid("the chore %q is unknown to this build", c.Kind)
}

// mayPass is false for a refusal, such as a cap or a missing grant, which another attempt would meet too.
func mayPass(err error) bool {
	refusal := fault.From(err)
	return refusal == nil || refusal.Kind == fault.Upstream
}

func (s *Service) giveUp(ctx context.Context, c chores.Chore, cause error) error {
	reason := "it failed: the daemon's log says why"
	if refusal := fault.From(cause); refusal != nil {
		reason = refusal.Message
	}
	switch c.Kind {
	case chores.Fade:
		return s.Store.Chores.Add(ctx, c, day)
	case chores.Reindex, chores.Recategorize:
		return s.failJob(ctx, c, reason)
	case chores.MakeDigest:
		return s.closeDigest(ctx, c, chores.Digest{Status: chores.Failed, Body: reason})
	default:
		return s.Store.Chores.Finish(ctx, c)
	}
}

// finish commits a chore's outcome, unless that has been done.
func (s *Service) finish(ctx context.Context, c chores.Chore, accountID int64, apply func(context.Context) error) error {
	return s.write(ctx, accountID, func(ctx context.Context) error {
		if err := s.Store.Chores.Finish(ctx, c); err != nil {
			return err
		}
		return apply(ctx)
	})
}

// fade is the daily sweep.
func (s *Service) fade(ctx context.Context, c chores.Chore) error {
	fading, err := s.Store.Memories.Fading(ctx, fadeBudget)
	for i := 0; i < len(fading) && err == nil; i++ {
		err = s.Store.Memories.Fade(ctx, fading[i])
	}
	if err = cmp.Or(err, s.Store.Chores.ExpireDigests(ctx, yesterday())); err != nil {
		return err
	}
	return s.Store.Chores.Add(ctx, c, day)
}

// ownChore is an account's chore that waits for no other kind.
func ownChore(accountID int64, kind chores.Kind, position int64) chores.Chore {
	return chores.Chore{Subject: fmt.Sprint(kind, "/", accountID), Kind: kind, Position: position, AccountID: accountID}
}

// owe adds a chore that is due once its transaction commits.
func (s *Service) owe(ctx context.Context, c chores.Chore) error {
	s.Store.DB.AfterCommit(ctx, func() { s.sweeper.Hint(c.Subject) })
	return s.Store.Chores.Add(ctx, c, 0)
}

// readAnswer decodes the JSON object in a model's answer, whatever is around it.
func readAnswer(answer string, into any) error {
	start := strings.Index(answer, "{")
	if start < 0 || json.NewDecoder(strings.NewReader(answer[start:])).Decode(into) != nil {
		return fault.New(fault.Invalid, "unreadable_answer", "the model did not answer with the JSON that it was asked for")
	}
	return nil
}
