// Package settings stores the instance's settings as one revised document.
package settings

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/settings/internal/query"
)

// ErrStale refuses a write that was based on an older revision.
var ErrStale = fault.New(fault.Conflict, "stale_revision", "the settings have changed since they were read: read them again")

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns the document and its revision.
func (s *Store) Get(ctx context.Context) (document string, revision int64, err error) {
	row, err := s.q.Get(ctx)
	return row.Document, row.Revision, err
}

// Replace stores the revision that follows the given one.
func (s *Store) Replace(ctx context.Context, document string, revision int64) error {
	replaced, err := s.q.Replace(ctx, query.ReplaceParams{Document: document, Revision: revision})
	if err == nil && replaced == 0 {
		return ErrStale
	}
	return err
}

// Lock takes the first lock of the lock order, for the rest of the transaction.
// Changes to accounts, presets and memberships take it, and so never interleave.
func (s *Store) Lock(ctx context.Context) error { return s.q.Lock(ctx) }
