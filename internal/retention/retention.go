// Package retention keeps the database from growing for ever. It moves the
// journals of conversations that have long rested to files, and expires the
// request log.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/archives"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	// firstSweepAfter leaves a start to the work that resumes.
	firstSweepAfter = 10 * time.Minute
	sweepEvery      = time.Hour
	// roundTime is how long a round begins new work for.
	roundTime = 10 * time.Second
	// maxFailures of a round are listed.
	maxFailures = 100
	// never is an age that nothing has.
	never = time.Duration(math.MaxInt64)
)

// Service applies the retention settings.
type Service struct {
	store    *store.Store
	archives *Archives
	settings *settings.Service
	logger   *slog.Logger
	// busy holds a token during a round.
	busy chan struct{}
}

// New returns the service.
func New(archives *Archives, settings *settings.Service, logger *slog.Logger) *Service {
	return &Service{archives.store, archives, settings, logger, make(chan struct{}, 1)}
}

// Outlook is what is stored, and what of it is due.
type Outlook struct {
	Archives, ArchiveBytes int64
	Requests, RequestBytes int64
	DueJournals            archives.Totals
	DueRequests            int64
}

// Outcome is what a round did.
type Outcome struct {
	Archived, Expired int64
	Failures          []Failure
	// More is set if its time ran out before its work.
	More bool
}

// Failure is a conversation or a log that stays as it was.
type Failure struct {
	ID    string
	Cause error
}

// ages returns the settings. While those cannot be read, their defaults must not delete anything.
func (s *Service) ages() (journals, requests time.Duration) {
	current := s.settings.Current()
	age := func(days float64) time.Duration {
		if days == 0 || current.Problem != nil {
			return never
		}
		return time.Duration(days * float64(24*time.Hour))
	}
	return age(current.ArchiveAfterDays), age(current.RequestLogDays)
}

// Outlook changes nothing.
func (s *Service) Outlook(ctx context.Context) (o Outlook, err error) {
	journals, requests := s.ages()
	err = s.store.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		if o.Archives, o.ArchiveBytes, err = s.store.Archives.Stored(ctx); err != nil {
			return err
		}
		if o.Requests, o.RequestBytes, err = s.store.RequestLog.Stored(ctx); err != nil {
			return err
		}
		if o.DueJournals, err = s.store.Archives.CountDue(ctx, journals); err != nil {
			return err
		}
		o.DueRequests, err = s.store.RequestLog.CountOlder(ctx, requests)
		return err
	})
	return o, err
}

// Round does what is due, for a few seconds. One thing that fails holds up no other.
func (s *Service) Round(ctx context.Context) (Outcome, error) {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	r := round{until: time.Now().Add(roundTime)}
	journals, requests := s.ages()
	err := r.each(ctx, s.store.RequestLog.Due, requests, func(log string) error {
		expired, err := s.store.RequestLog.Expire(ctx, log, requests)
		r.Expired += expired
		return err
	})
	if err == nil {
		err = r.each(ctx, s.store.Archives.Due, journals, func(id string) error {
			archived, err := s.archives.archive(ctx, id, journals)
			if archived && err == nil {
				r.Archived++
			}
			return err
		})
	}
	for _, failure := range r.Failures {
		s.logger.Warn("retention has to leave something as it is", "id", failure.ID, "error", failure.Cause)
	}
	if err := s.archives.removeLeftovers(ctx, true); err != nil && ctx.Err() == nil {
		s.logger.Warn("a file that is no longer an archive remains, and will be tried again", "error", err)
	}
	return r.Outcome, err
}

type round struct {
	Outcome
	until time.Time
}

func (r *round) each(ctx context.Context, due func(context.Context, time.Duration, string) ([]string, error), age time.Duration, visit func(id string) error) error {
	for after := ""; ; {
		found, err := due(ctx, age, after)
		if len(found) == 0 {
			return err
		}
		for _, after = range found {
			// A round that has only failed goes on, or the next would be the same.
			if r.More = r.Archived+r.Expired > 0 && time.Now().After(r.until); r.More {
				return nil
			}
			switch err := visit(after); {
			case err == nil, errors.Is(err, conversations.ErrNotFound):
			case ctx.Err() != nil, errors.Is(err, db.ErrUnavailable):
				return err
			case len(r.Failures) < maxFailures:
				r.Failures = append(r.Failures, Failure{after, err})
			}
		}
	}
}

// Reason is the cause in words that are safe to show.
func (f Failure) Reason() string {
	if known := fault.From(f.Cause); known != nil {
		return known.Message
	}
	return "an internal error, which the daemon's log has"
}

// Run sweeps every hour until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for wait := firstSweepAfter; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		outcome, err := s.Round(ctx)
		if err != nil && ctx.Err() == nil {
			s.logger.Warn("retention failed, and will be tried again", "error", err)
		}
		if wait = sweepEvery; outcome.More {
			wait = roundTime
		}
	}
}
