package db_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

var errGaveUp = errors.New("gave up")

func TestMain(m *testing.M) { pgtest.Main(m) }

// open connects to a database with the table notes, making one if cfg names none.
func open(t *testing.T, cfg db.Config) *db.DB {
	t.Helper()
	if cfg.URL == "" {
		cfg.URL = pgtest.EmptyURL(t)
	}
	cfg.Direct = !pgtest.Pooled()
	d, err := db.Open(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(d.Close)
	_, err = d.Exec(t.Context(), "CREATE TABLE IF NOT EXISTS notes (text text CONSTRAINT unique_note UNIQUE)")
	require.NoError(t, err)
	return d
}

func add(ctx context.Context, d *db.DB, text string) error {
	_, err := d.Exec(ctx, "INSERT INTO notes VALUES ($1)", text)
	return err
}

func raise(ctx context.Context, d *db.DB, code string) error {
	_, err := d.Exec(ctx, "DO $$ BEGIN RAISE SQLSTATE '"+code+"'; END $$")
	return err
}

func value(ctx context.Context, t *testing.T, d *db.DB, sql string) (text string) {
	t.Helper()
	require.NoError(t, d.QueryRow(ctx, sql).Scan(&text))
	return text
}

func notes(ctx context.Context, t *testing.T, d *db.DB) string {
	t.Helper()
	return value(ctx, t, d, "SELECT coalesce(string_agg(text, ' ' ORDER BY text), '') FROM notes")
}
