package db_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
)

// addAndList adds notes in a batch that ends with a query.
func addAndList(ctx context.Context, d *db.DB, query string, texts ...string) (listed []string, err error) {
	err = d.Batch(ctx, func(ctx context.Context) error {
		for _, text := range texts {
			if err := add(ctx, d, text); err != nil {
				return err
			}
		}
		return d.EndBatch(ctx, func(ctx context.Context) error {
			rows, err := d.Query(ctx, query)
			if err == nil {
				listed, err = pgx.CollectRows(rows, pgx.RowTo[string])
			}
			return err
		})
	})
	return listed, err
}

func TestAQueryThatEndsABatchSharesItsFate(t *testing.T) {
	t.Parallel()
	const list = "SELECT text FROM notes ORDER BY text"
	ctx, d := t.Context(), open(t, db.Config{MaxConns: 1})
	listed, err := addAndList(ctx, d, list, "a", "b")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b"}, listed)

	_, err = addAndList(ctx, d, list, "c", "a", "d")
	assert.Equal(t, "23505", db.Code(err), "a statement fails")
	_, err = addAndList(ctx, d, "SELECT text::integer::text FROM notes", "c")
	assert.Equal(t, "22P02", db.Code(err), "the query fails")

	_, err = d.Exec(ctx, "ALTER TABLE notes DROP CONSTRAINT unique_note, ADD UNIQUE (text) INITIALLY DEFERRED")
	require.NoError(t, err)
	_, err = addAndList(ctx, d, list, "c", "a")
	assert.Equal(t, "23505", db.Code(err), "the commit fails, after the last row")
	assert.Equal(t, "a b", notes(ctx, t, d))
}

func TestNothingJoinsABatchThatHasEnded(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	err := d.Batch(t.Context(), func(ctx context.Context) error {
		_, err := addAndList(ctx, d, "SELECT text FROM notes", "a")
		require.NoError(t, err)
		return add(ctx, d, "b")
	})
	assert.ErrorIs(t, err, db.ErrTxDone)
}
