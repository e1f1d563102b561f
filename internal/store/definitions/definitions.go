// Package definitions stores the sub-agent definitions that administrators add.
package definitions

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/definitions/internal/query"
)

// ErrNotFound means that no definition has that name.
var ErrNotFound = fault.New(fault.NotFound, "definition_not_found", "there is no such sub-agent definition")

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// List returns the Markdown of each definition, by name.
func (s *Store) List(ctx context.Context) ([]string, error) { return s.q.List(ctx) }

// Save adds or replaces a definition.
func (s *Store) Save(ctx context.Context, name, markdown string) error {
	return s.q.Save(ctx, query.SaveParams{Name: name, Markdown: markdown})
}

// Delete removes a definition.
func (s *Store) Delete(ctx context.Context, name string) error {
	deleted, err := s.q.Delete(ctx, name)
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}
