package db_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestOpenNamesTheCauseAndNoSecret(t *testing.T) {
	t.Parallel()
	working := strings.Replace(pgtest.EmptyURL(t), "elowen@", "elowen:hunter2@", 1)
	for cause, url := range map[string]string{
		`"absent_test_`: strings.Replace(working, "@/test_", "@/absent_test_", 1),
		"no such file":  strings.Replace(working, "&port=5432", "&port=5433", 1),
	} {
		_, err := db.Open(t.Context(), db.Config{URL: url})
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.NotContains(t, err.Error(), "postgres://")
	}
}

func TestServerDescribesItself(t *testing.T) {
	t.Parallel()
	d := open(t, db.Config{})
	info, err := d.Server(t.Context())
	require.NoError(t, err)
	assert.GreaterOrEqual(t, info.Version, 150000)
	assert.Equal(t, value(t.Context(), t, d, "SHOW server_version"), info.VersionText)
	for extension, available := range map[string]bool{"vector": info.Vector != "", "pg_trgm": info.Trigram, "pg_stat_statements": info.StatStatements} {
		_, err := d.Exec(t.Context(), "CREATE EXTENSION "+extension)
		assert.Equal(t, available, err == nil, extension)
	}
}
