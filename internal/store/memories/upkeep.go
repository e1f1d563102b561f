package memories

import (
	"context"

	"github.com/elowend/elowen/internal/store/memories/internal/query"
)

// Selection is the memories that a job goes through.
type Selection struct {
	Reader int64
	// ExceptSpace, if set, leaves out those that have a vector there.
	ExceptSpace string
	// Unbound leaves out those in a category that has a project.
	Unbound bool
}

// Item is a memory as a job needs it.
type Item struct {
	ID       string
	Revision int64
	Body     string
}

// Count returns the size of a selection.
func (s *Store) Count(ctx context.Context, of Selection) (int32, error) {
	return s.q.CountBatches(ctx, query.CountBatchesParams(of))
}

// Batch returns the next of a selection, in the order of their ids.
func (s *Store) Batch(ctx context.Context, of Selection, afterID string, limit int32) ([]Item, error) {
	rows, err := s.q.Batch(ctx, query.BatchParams{Reader: of.Reader, ExceptSpace: of.ExceptSpace, Unbound: of.Unbound, AfterID: afterID, MaxRows: limit})
	items := make([]Item, len(rows))
	for i, row := range rows {
		items[i] = Item(row)
	}
	return items, err
}

// Fading returns the memories that the sweep may delete, if no owner is to lose
// more than budget in 24 hours.
func (s *Store) Fading(ctx context.Context, budget int64) ([]string, error) {
	return s.q.Fading(ctx, budget)
}

// Fade deletes a memory softly, unless it has revived since it was listed.
func (s *Store) Fade(ctx context.Context, id string) error { return s.q.Fade(ctx, id) }
