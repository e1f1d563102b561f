// Package pluginsettings stores plugins' settings, other than their secrets.
package pluginsettings

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/pluginsettings/internal/query"
)

// firstRevision is that of settings which were never written.
const firstRevision = 1

// ErrStale refuses a write that was based on an older revision.
var ErrStale = fault.New(fault.Conflict, "stale_revision", "the plugin's settings have changed since they were read: read them again")

// Layer says whose settings a document holds.
type Layer string

// The layers of a plugin's settings.
const (
	Instance Layer = "instance"
	Defaults Layer = "defaults" // the account settings of people who have not set their own
	Account  Layer = "account"
)

// Key names one document.
type Key struct {
	Plugin string
	Layer  Layer
	// AccountID is zero outside the layer [Account].
	AccountID int64
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns a document and its revision. One that was never written is empty.
func (s *Store) Get(ctx context.Context, key Key) (document string, revision int64, err error) {
	row, err := s.q.Get(ctx, query.GetParams{Plugin: key.Plugin, Layer: string(key.Layer), AccountID: key.AccountID})
	if db.IsNoRows(err) {
		return "{}", firstRevision, nil
	}
	return row.Document, row.Revision, err
}

// Keys lists the documents that have been written.
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	rows, err := s.q.Keys(ctx)
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key{Plugin: row.Plugin, Layer: Layer(row.Layer), AccountID: row.AccountID}
	}
	return keys, err
}

// Replace stores the revision that follows the given one.
func (s *Store) Replace(ctx context.Context, key Key, document string, revision int64) error {
	written, err := s.q.Update(ctx, query.UpdateParams{
		Plugin: key.Plugin, Layer: string(key.Layer), AccountID: key.AccountID, Revision: revision, Document: document,
	})
	if err == nil && written == 0 && revision == firstRevision {
		written, err = s.q.Insert(ctx, query.InsertParams{
			Plugin: key.Plugin, Layer: string(key.Layer), AccountID: key.AccountID, Revision: revision, Document: document,
		})
	}
	if err == nil && written == 0 {
		return ErrStale
	}
	return err
}
