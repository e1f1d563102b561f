// Package pgtest gives each test a database of its own on a real PostgreSQL.
//
// A package calls [Main] from TestMain. The first test that asks for a database
// starts a private cluster, unless the run shares one (see [Share]). With
// ELOWEN_TEST_PGBOUNCER=1 every URL leads through a transaction-pooling
// PgBouncer, and ELOWEN_POSTGRES_BIN picks the server.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
)

// process is the test binary's server. TestMain cannot hand tests a value.
var process struct {
	inMain bool
	once   sync.Once
	server *server
	err    error
}

// Main runs the tests, removes what they started, and exits.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is [Main] for a TestMain that has more to do. It returns the exit code.
func Run(m interface{ Run() int }) int {
	process.inMain = true
	code := m.Run()
	if process.server != nil {
		if err := process.server.close(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			return max(code, 1)
		}
	}
	return code
}

func current(t testing.TB) *server {
	t.Helper()
	require.True(t, process.inMain, "call pgtest.Main from this package's TestMain")
	process.once.Do(func() { process.server, process.err = connect(context.Background()) })
	require.NoError(t, process.err)
	return process.server
}

// Pooled reports whether this run's URLs lead through PgBouncer.
func Pooled() bool { return os.Getenv("ELOWEN_TEST_PGBOUNCER") == "1" }

// HasVectors reports whether the server has pgvector. In CI it must, unless the
// run has named a server of its own.
func HasVectors(t testing.TB) bool {
	t.Helper()
	server, err := current(t).admin.Server(t.Context())
	require.NoError(t, err)
	if os.Getenv("CI") != "" && os.Getenv("ELOWEN_POSTGRES_BIN") == "" {
		require.NotEmpty(t, server.Vector, "the server has no pgvector")
	}
	return server.Vector != ""
}

// Open returns a pool on a fresh migrated database.
func Open(t testing.TB) *db.DB {
	t.Helper()
	return Connect(t, URL(t))
}

// Connect returns a pool on a URL from this package, and closes it with the test.
func Connect(t testing.TB, url string) *db.DB {
	t.Helper()
	pool, err := db.Open(t.Context(), db.Config{URL: url, Direct: !Pooled()})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// URL names a fresh migrated database, which is dropped with the test.
func URL(t testing.TB) string {
	t.Helper()
	return clone(t, template)
}

// EmptyURL names a fresh database without any tables.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return clone(t, "template0")
}

// Fresh is [URL] for a program that is not a test.
func Fresh(ctx context.Context) (url string, drop func() error, err error) {
	s, err := connect(ctx)
	if err != nil {
		return "", nil, err
	}
	url, dropClone, err := s.clone(ctx, template)
	if err != nil {
		return "", nil, errors.Join(err, s.close())
	}
	return url, func() error { return errors.Join(dropClone(), s.close()) }, nil
}

func clone(t testing.TB, from string) string {
	t.Helper()
	url, drop, err := current(t).clone(t.Context(), from)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, drop()) })
	return url
}

func (s *server) clone(ctx context.Context, from string) (url string, drop func() error, err error) {
	name := "test_" + strings.ToLower(rand.Text())
	_, err = s.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+from)
	return withDatabase(s.clientURL, name), func() error {
		_, err := s.admin.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		return err
	}, err
}

// The kit's URLs all have the form postgres://user@/database?host=directory&port=5432.

func withDatabase(base, name string) string {
	start, _, _ := strings.Cut(base, "@/")
	_, query, _ := strings.Cut(base, "?")
	return start + "@/" + name + "?" + query
}

func withSocketDir(base, dir string) string {
	start, _, _ := strings.Cut(base, "?")
	return start + "?host=" + url.PathEscape(dir) + "&port=5432&sslmode=disable"
}

func socketDir(base string) string {
	_, query, _ := strings.Cut(base, "?")
	values, _ := url.ParseQuery(query) // a bad URL fails when it is dialled
	return values.Get("host")
}
