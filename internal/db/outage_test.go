package db_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestAnOutageIsUnavailableAndHeals(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.EmptyURL(t))
	d, ctx := open(t, db.Config{URL: proxy.URL()}), t.Context()
	require.ErrorIs(t, d.Tx(ctx, func(ctx context.Context) error {
		defer proxy.Cut()
		return add(ctx, d, "uncommitted")
	}), db.ErrUnavailable)
	require.ErrorIs(t, d.Ping(ctx), db.ErrUnavailable)
	require.ErrorIs(t, d.Batch(ctx, func(ctx context.Context) error { return add(ctx, d, "unsent") }), db.ErrUnavailable)
	_, err := db.Open(ctx, db.Config{URL: proxy.URL()})
	require.ErrorIs(t, err, db.ErrUnavailable)
	assert.EqualValues(t, 3, d.Stats().ConnectionErrors)

	proxy.Restore()
	assert.Empty(t, notes(ctx, t, d))
}

func TestDeadConnectionsAreNeverHandedOut(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.EmptyURL(t))
	d := open(t, db.Config{URL: proxy.URL()})
	var fill func(context.Context) error
	fill = func(context.Context) error {
		if stats := d.Stats(); stats.InUse == stats.MaxConns {
			return nil
		}
		return d.Tx(t.Context(), fill)
	}
	require.NoError(t, fill(t.Context()))
	require.Equal(t, 4, d.Stats().Idle)

	proxy.Cut()
	proxy.Restore()
	require.NoError(t, fill(t.Context()))
	assert.Zero(t, d.Stats().ConnectionErrors)
}

func TestAHungServerDoesNotHangCallers(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.EmptyURL(t))
	d := open(t, db.Config{URL: proxy.URL(), Timeout: 3 * time.Second})
	proxy.Hang()
	require.ErrorIs(t, d.Ping(t.Context()), db.ErrUnavailable, "on an open connection")
	require.ErrorIs(t, d.Ping(t.Context()), db.ErrUnavailable, "on a new one")

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	err := d.Ping(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NotErrorIs(t, err, db.ErrUnavailable)
	proxy.Restore()
	require.Eventually(t, func() bool { return d.Ping(t.Context()) == nil }, time.Minute, 10*time.Millisecond)
}

func TestALostAcknowledgementIsUnavailableAndNotRepeated(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.EmptyURL(t))
	d := open(t, db.Config{URL: proxy.URL()})
	for name, run := range map[string]runner{"in-batch": d.Batch, "in-serializable": d.Serializable} {
		lost, attempts := proxy.LoseAcknowledgement(name), 0
		require.ErrorIs(t, run(t.Context(), func(ctx context.Context) error {
			attempts++
			d.AfterCommit(ctx, func() { t.Error("an unknown outcome ran a callback") })
			return add(ctx, d, name)
		}), db.ErrUnavailable)
		<-lost
		assert.Equal(t, 1, attempts)
	}
	assert.Equal(t, "in-batch in-serializable", notes(t.Context(), t, d))
}

func TestWhichServerErrorsAreUnavailable(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	for code, want := range map[string]bool{
		"57P01": true, "57P03": true, "53100": true, "53300": true, "08006": true, "25006": true,
		"08P01": false, "23505": false, "57014": false, "P0001": false,
	} {
		err := raise(t.Context(), d, code)
		assert.Equal(t, code, db.Code(err))
		if want {
			assert.ErrorIs(t, err, db.ErrUnavailable, code)
		} else {
			assert.NotErrorIs(t, err, db.ErrUnavailable, code)
		}
	}
	_, err := d.Exec(t.Context(), "SELECT pg_terminate_backend(pg_backend_pid())")
	require.ErrorIs(t, err, db.ErrUnavailable)
}

func TestSlowQueriesAreReportedWithoutValues(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	d := open(t, db.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	_, err := d.Exec(t.Context(), "-- name: Nap :exec\nSELECT pg_sleep(0.26), 'secret', $1::text", "secret")
	require.NoError(t, err)

	stats := d.Stats()
	require.NotEmpty(t, stats.SlowQueries)
	slow := stats.SlowQueries[len(stats.SlowQueries)-1]
	assert.Regexp(t, "^Nap:[0-9a-f]{8}$", slow.Fingerprint)
	assert.Contains(t, slow.Caller, t.Name())
	assert.Greater(t, slow.DurationMS, 250.0)
	assert.Contains(t, log.String(), slow.Fingerprint)
	encoded, err := json.Marshal(stats)
	require.NoError(t, err)
	assert.NotContains(t, log.String()+string(encoded), "secret")
}
