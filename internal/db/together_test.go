package db_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
)

func TestStepsSentTogetherKeepTheirOrderAndShareTheirFate(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), open(t, db.Config{MaxConns: 1})
	adding := func(text string) func(context.Context) error {
		return func(ctx context.Context) error { return add(ctx, d, text) }
	}
	one := func(ctx context.Context, sql string) (text string, err error) {
		err = d.QueryRow(ctx, sql).Scan(&text)
		return text, err
	}
	all := func(ctx context.Context, sql string) ([]string, error) {
		rows, err := d.Query(ctx, sql)
		if err != nil {
			return nil, err
		}
		return pgx.CollectRows(rows, pgx.RowTo[string])
	}
	var listed []string
	var absent, limit string
	before := d.Stats().Acquires
	err := d.Together(ctx, adding("a"), db.Into(&absent, one, "SELECT text FROM notes WHERE false"), db.Into(&listed, all, "SELECT text FROM notes"), adding("b"))
	assert.True(t, db.IsNoRows(err), "a step's own error fails no other")
	assert.Equal(t, []string{"a"}, listed)
	assert.Equal(t, before+1, d.Stats().Acquires)

	assert.Equal(t, "unique_note", db.Constraint(d.Together(ctx, adding("c"), adding("a"), adding("d"))))
	require.ErrorIs(t, d.Tx(ctx, func(ctx context.Context) error {
		require.NoError(t, d.Together(ctx, adding("rolled back"), db.Into(&limit, one, "SHOW idle_in_transaction_session_timeout")))
		return errGaveUp
	}), errGaveUp)
	assert.Equal(t, "10s", limit)
	assert.Equal(t, "a b", notes(ctx, t, d))

	twice := func(ctx context.Context) error { return errors.Join(add(ctx, d, "c"), add(ctx, d, "d")) }
	assert.ErrorContains(t, d.Together(ctx, twice), "one statement")
	assert.ErrorIs(t, d.Batch(ctx, func(ctx context.Context) error { return d.Together(ctx, adding("e")) }), db.ErrQueryInBatch)
}
