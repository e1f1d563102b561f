package batch

import (
	"context"

	"github.com/elowend/elowen/internal/db"
)

// Writer sends many writes, a batch to a round trip.
type Writer struct {
	db     *db.DB
	writes []func(context.Context) error
	bytes  int
}

// NewWriter returns a writer to a database.
func NewWriter(database *db.DB) *Writer { return &Writer{db: database} }

// Add queues a write of so many bytes. It first sends the others if there is no room.
func (w *Writer) Add(ctx context.Context, bytes int, write func(context.Context) error) (err error) {
	if len(w.writes) == Rows || w.bytes+bytes > Bytes {
		err = w.Flush(ctx)
	}
	w.writes, w.bytes = append(w.writes, write), w.bytes+bytes
	return err
}

// Flush sends what is queued.
func (w *Writer) Flush(ctx context.Context) error {
	writes := w.writes
	w.writes, w.bytes = nil, 0
	return w.db.Batch(ctx, func(ctx context.Context) error {
		for _, write := range writes {
			if err := write(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}
