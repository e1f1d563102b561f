package pgtest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEachDatabaseIsMigratedAndSeparate(t *testing.T) {
	t.Parallel()
	for range 2 {
		pool := pgtest.Open(t)
		_, err := pool.Exec(t.Context(), "CREATE TABLE mine AS SELECT * FROM schema_migrations")
		require.NoError(t, err)
	}
	_, err := pgtest.Connect(t, pgtest.EmptyURL(t)).Exec(t.Context(), "SELECT FROM schema_migrations")
	require.Equal(t, "42P01", db.Code(err))
}

func TestPooledRunsGoThroughPgBouncer(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	backends := map[int]bool{}
	for range 2 {
		var pid int
		require.NoError(t, pgtest.Connect(t, url).QueryRow(t.Context(), "SELECT pg_backend_pid()").Scan(&pid))
		backends[pid] = true
	}
	require.Equal(t, pgtest.Pooled(), len(backends) == 1, "only a pooler gives two clients one backend")
}

// ALTER SYSTEM cannot run in a migration's transaction, which leaves these.
func TestMigrationsChangeNoServerSettings(t *testing.T) {
	t.Parallel()
	var settings int
	require.NoError(t, pgtest.Open(t).QueryRow(t.Context(), "SELECT count(*) FROM pg_db_role_setting").Scan(&settings))
	require.Zero(t, settings)
}
