// Package plugindata stores what the host keeps for plugins: their schemas, their
// locks and the outside ids that they link to accounts.
package plugindata

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/plugindata/internal/query"
)

// ErrLinked refuses to link an outside id to a second account.
var ErrLinked = fault.New(fault.Conflict, "identity_taken", "that identity is linked to another account")

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// Hold takes or renews a lock for a time, and reports whether the holder has it.
func (s *Store) Hold(ctx context.Context, name, holder string, lease time.Duration) (bool, error) {
	held, err := s.q.Hold(ctx, query.HoldParams{Name: name, Holder: holder, Millis: lease.Milliseconds()})
	return held > 0, err
}

// Release gives a lock up, if the holder still has it.
func (s *Store) Release(ctx context.Context, name, holder string) error {
	return s.q.Release(ctx, query.ReleaseParams{Name: name, Holder: holder})
}

// Linked returns the account of an outside id.
func (s *Store) Linked(ctx context.Context, plugin, externalID string) (int64, error) {
	id, err := s.q.Linked(ctx, query.LinkedParams{Plugin: plugin, ExternalID: externalID})
	if db.IsNoRows(err) {
		return 0, accounts.ErrNotFound
	}
	return id, err
}

// Link ties an outside id to an account. It is safe to repeat.
func (s *Store) Link(ctx context.Context, plugin, externalID string, accountID int64) error {
	linked, err := s.q.Link(ctx, query.LinkParams{Plugin: plugin, ExternalID: externalID, AccountID: accountID})
	if err == nil && linked != accountID {
		return ErrLinked
	}
	return err
}

// Uncleaned returns the deleted accounts that a plugin has yet to clean up after.
func (s *Store) Uncleaned(ctx context.Context, plugin string) ([]int64, error) {
	return s.q.Uncleaned(ctx, plugin)
}

// NoteCleaned takes an account off that list.
func (s *Store) NoteCleaned(ctx context.Context, plugin string, accountID int64) error {
	return s.q.NoteCleaned(ctx, query.NoteCleanedParams{Plugin: plugin, AccountID: accountID})
}
