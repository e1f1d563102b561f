package db_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

type runner = func(context.Context, func(context.Context) error) error

func TestOnlyASuccessCommits(t *testing.T) {
	t.Parallel()
	d, ctx := open(t, db.Config{MaxConns: 1}), t.Context()
	for name, run := range map[string]runner{"batch": d.Batch, "serializable": d.Serializable, "tx": d.Tx} {
		require.ErrorIs(t, run(ctx, func(ctx context.Context) error { return errors.Join(add(ctx, d, "failed"), errGaveUp) }), errGaveUp)
		require.Panics(t, func() { _ = run(ctx, func(ctx context.Context) error { panic(add(ctx, d, "panicked")) }) })
		require.Error(t, run(ctx, func(ctx context.Context) error {
			_, _ = add(ctx, d, "ignored"), add(ctx, d, "ignored")
			return nil
		}))
		cancellable, cancel := context.WithCancel(ctx)
		err := run(cancellable, func(ctx context.Context) error { defer cancel(); return add(ctx, d, "cancelled") })
		require.ErrorIs(t, err, context.Canceled)
		require.NotErrorIs(t, err, db.ErrUnavailable)
		require.NoError(t, run(ctx, func(ctx context.Context) error { return add(ctx, d, name) }))
	}
	assert.Equal(t, "batch serializable tx", notes(ctx, t, d))
}

func TestNestedCallsJoinAndNeverStrengthen(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{MaxConns: 1}) // a second connection would never come
	levels := []string{"read committed", "repeatable read", "serializable"}
	runners := []runner{d.Tx, d.Snapshot, d.Serializable}
	for i, outer := range runners {
		for j, inner := range runners {
			err := outer(t.Context(), func(ctx context.Context) error {
				return inner(ctx, func(ctx context.Context) error {
					assert.Equal(t, levels[i], value(ctx, t, d, "SHOW transaction_isolation"))
					assert.Equal(t, "10s", value(ctx, t, d, "SHOW idle_in_transaction_session_timeout"))
					return nil
				})
			})
			if j > i {
				require.ErrorIs(t, err, db.ErrIsolation)
			} else {
				require.NoError(t, err)
			}
		}
	}
	assert.Equal(t, "0", value(t.Context(), t, d, "SHOW idle_in_transaction_session_timeout"), "no session state is left")
}

func TestAContextEndsWithItsTransaction(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{MaxConns: 1})
	for _, run := range []runner{d.Tx, d.Snapshot, d.Batch} {
		kept := make(chan context.Context, 1)
		require.NoError(t, run(t.Context(), func(ctx context.Context) error { kept <- ctx; return nil }))
		stale := <-kept
		_, err := d.Query(stale, "SELECT 1")
		require.ErrorIs(t, err, db.ErrTxDone)
		require.ErrorIs(t, add(stale, d, "late"), db.ErrTxDone)
		require.ErrorIs(t, d.QueryRow(stale, "SELECT").Scan(), db.ErrTxDone)
		require.ErrorIs(t, d.Tx(stale, d.Ping), db.ErrTxDone)
		require.ErrorIs(t, d.Batch(stale, d.Ping), db.ErrTxDone)
	}
}

func TestRowsGiveTheirConnectionBack(t *testing.T) {
	t.Parallel()
	d, ctx := open(t, db.Config{MaxConns: 1}), t.Context()
	rows, err := d.Query(ctx, "SELECT 1 / (2 - n) FROM generate_series(1, 3) n")
	require.NoError(t, err)
	require.True(t, rows.Next())
	require.False(t, rows.Next())
	assert.Equal(t, "22012", db.Code(rows.Err()))
	assert.Zero(t, d.Stats().InUse)

	require.NoError(t, d.Tx(ctx, func(ctx context.Context) (err error) {
		rows, err = d.Query(ctx, "SELECT 1")
		return err
	}))
	assert.False(t, rows.Next(), "rows end with their transaction")
	assert.True(t, db.IsNoRows(d.QueryRow(ctx, "SELECT FROM notes").Scan()))
}

func TestASnapshotIsStillAndReadOnly(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	err := d.Snapshot(t.Context(), func(ctx context.Context) error {
		assert.Empty(t, notes(ctx, t, d))
		require.NoError(t, add(t.Context(), d, "outside"))
		assert.Empty(t, notes(ctx, t, d))
		return add(ctx, d, "inside")
	})
	assert.Equal(t, "25006", db.Code(err))
	assert.NotErrorIs(t, err, db.ErrUnavailable)
}

func TestOnlySerializableRetriesAndOnlyLostRaces(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	for _, c := range []struct {
		run      runner
		code     string
		attempts int
	}{{d.Serializable, "40001", 3}, {d.Serializable, "40P01", 3}, {d.Serializable, "23505", 1}, {d.Tx, "40001", 1}, {d.Snapshot, "40001", 1}} {
		attempts := 0
		err := c.run(t.Context(), func(ctx context.Context) error { attempts++; return raise(ctx, d, c.code) })
		assert.Equal(t, c.code, db.Code(err))
		assert.Equal(t, c.attempts, attempts)
	}
}

func TestARetryDropsTheFirstAttemptsCallbacks(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	var ran []string
	require.NoError(t, d.Serializable(t.Context(), func(ctx context.Context) error {
		seen := notes(ctx, t, d)
		d.AfterCommit(ctx, func() { ran = append(ran, "saw "+seen) })
		if seen == "" { // a real conflict: each reads what the other writes
			require.NoError(t, d.Serializable(t.Context(), func(ctx context.Context) error { return add(ctx, d, notes(ctx, t, d)+"rival") }))
		}
		return add(ctx, d, "mine")
	}))
	assert.Equal(t, []string{"saw rival"}, ran)
}

func TestCallbacksRunInOrderAfterRelease(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{MaxConns: 1})
	var ran []string
	note := func(ctx context.Context, name string) {
		d.AfterCommit(ctx, func() { ran = append(ran, name+":"+notes(t.Context(), t, d)) })
	}
	note(t.Context(), "outside")
	for _, run := range []runner{d.Tx, d.Batch} {
		require.Error(t, run(t.Context(), func(ctx context.Context) error { note(ctx, "dropped"); return errGaveUp }))
	}
	require.NoError(t, d.Tx(t.Context(), func(ctx context.Context) error {
		note(ctx, "first")
		defer note(ctx, "third")
		return d.Batch(ctx, func(ctx context.Context) error { note(ctx, "second"); return add(ctx, d, "a") })
	}))
	assert.Equal(t, []string{"outside:", "first:a", "second:a", "third:a"}, ran)
}

func TestABatchIsOneTransaction(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	d, ctx := open(t, db.Config{URL: url}), t.Context()
	failAfterAdding := func(sql string, args ...any) error {
		return d.Batch(ctx, func(ctx context.Context) error {
			require.NoError(t, add(ctx, d, "a"))
			_, err := d.Exec(ctx, sql, args...)
			require.NoError(t, err)
			return nil
		})
	}
	assert.Equal(t, "unique_note", db.Constraint(failAfterAdding("INSERT INTO notes VALUES ('a')")))
	assert.Equal(t, "42601", db.Code(failAfterAdding("NONSENSE")))

	err := failAfterAdding("SELECT $1::int", struct{}{})
	require.ErrorContains(t, err, "encode")
	require.NotErrorIs(t, err, db.ErrUnavailable, "no retry cures a bad argument")

	_, err = d.Exec(ctx, "CREATE TABLE late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	require.NoError(t, err)
	assert.Equal(t, "23505", db.Code(failAfterAdding("INSERT INTO late VALUES (1), (1)")), "a failure of the commit itself")
	assert.Empty(t, notes(ctx, t, d))

	before := d.Stats().Acquires
	require.NoError(t, d.Batch(ctx, func(ctx context.Context) error {
		require.ErrorIs(t, d.QueryRow(ctx, "SELECT").Scan(), db.ErrQueryInBatch)
		require.ErrorIs(t, d.Snapshot(ctx, d.Ping), db.ErrIsolation)
		return errors.Join(add(ctx, d, "a"),
			d.Batch(ctx, func(ctx context.Context) error { return add(ctx, d, "b") }),
			d.Tx(ctx, func(ctx context.Context) error { return add(ctx, d, "c") }))
	}))
	assert.Equal(t, before+1, d.Stats().Acquires)

	require.ErrorIs(t, d.Tx(ctx, func(ctx context.Context) error {
		require.NoError(t, d.Batch(ctx, func(ctx context.Context) error { return add(ctx, d, "d") }))
		assert.Equal(t, "a b c d", notes(ctx, t, d))
		return errGaveUp
	}), errGaveUp)
	assert.Equal(t, "a b c", notes(ctx, t, d))
}

func BenchmarkBatch(b *testing.B) {
	d := pgtest.Open(b)
	for b.Loop() {
		err := d.Batch(b.Context(), func(ctx context.Context) (err error) {
			for i := 0; i < 4 && err == nil; i++ {
				_, err = d.Exec(ctx, "SELECT $1::int", i)
			}
			return err
		})
		require.NoError(b, err)
	}
}
