// Package chores stores the background work of memory: what is owed, the jobs
// whose progress people see, and digests.
package chores

import (
	"context"
	"errors"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/chores/internal/query"
)

// ErrSuperseded means that a chore is gone, or has been added anew, since its attempt began.
var ErrSuperseded = errors.New("the chore has been superseded")

// Kind says what a chore does.
type Kind string

// The kinds of chore.
const (
	Curate       Kind = "curate"  // the exchange that ends at Position
	Dream        Kind = "dream"   // a conversation at rest
	Reclaim      Kind = "reclaim" // a dream's entries up to Position
	Fade         Kind = "fade"
	Reindex      Kind = "reindex"
	Recategorize Kind = "recategorize"
	MakeDigest   Kind = "digest" // of the day that begins at Position, in Unix time
)

// Chore is a piece of work that is owed.
type Chore struct {
	// Subject is shared by the chores that must run one after another.
	Subject  string
	Kind     Kind
	Position int64
	// It goes with its account or its conversation, whichever is set.
	AccountID      int64
	ConversationID string
	// Attempts includes the one under way.
	Attempts int32
}

// About returns a chore about a conversation.
func About(conversationID string, kind Kind, position int64) Chore {
	return Chore{Subject: conversationID, ConversationID: conversationID, Kind: kind, Position: position}
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Add makes a chore due after a delay. One that exists starts afresh.
func (s *Store) Add(ctx context.Context, c Chore, delay time.Duration) error {
	return s.q.Add(ctx, query.AddParams{
		Subject: c.Subject, Kind: string(c.Kind), Position: c.Position, AccountID: c.AccountID, ConversationID: c.ConversationID, DelayMillis: delay.Milliseconds(),
	})
}

// Due returns subjects that have a chore to run.
func (s *Store) Due(ctx context.Context) ([]string, error) { return s.q.Due(ctx) }

// Attempt counts an attempt at a subject's next chore before it is made, so that
// a crash counts too.
func (s *Store) Attempt(ctx context.Context, subject string) (c Chore, found bool, err error) {
	rows, err := s.q.Attempt(ctx, subject)
	if len(rows) == 0 {
		return c, false, err
	}
	r := rows[0]
	return Chore{subject, Kind(r.Kind), r.Position, r.AccountID, r.ConversationID, r.Attempts}, true, nil
}

// Postpone puts off the next attempt.
func (s *Store) Postpone(ctx context.Context, c Chore, delay time.Duration) error {
	return s.q.Postpone(ctx, query.PostponeParams{Subject: c.Subject, Kind: string(c.Kind), Position: c.Position, DelayMillis: delay.Milliseconds()})
}

// Finish removes a chore, in the transaction that applies its outcome.
func (s *Store) Finish(ctx context.Context, c Chore) error {
	removed, err := s.q.Finish(ctx, query.FinishParams{Subject: c.Subject, Kind: string(c.Kind), Position: c.Position, Attempts: c.Attempts})
	if err == nil && removed == 0 {
		return ErrSuperseded
	}
	return err
}
