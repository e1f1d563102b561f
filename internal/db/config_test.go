package db

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests only parse. Nothing is dialled.

func TestANetworkNeedsVerifiedTLSUnlessTheURLSaysOtherwise(t *testing.T) {
	t.Setenv("PGSSLMODE", "disable")
	for url, verified := range map[string]bool{
		"postgres://db.example/a":                     true,
		"postgres://db.example/a?application_name=b":  true,
		"postgres:///a?host=db.example":               true,
		"postgres://localhost,db.example/a":           true,
		"postgres://localhost.example/a":              true,
		" postgresql://db.example/a\r\n":              true,
		"postgres://db.example/a?sslmode=verify-full": true,
		"postgres://db.example/a?sslmode=disable":     false,
		"postgres://db.example/a?sslmode=require":     false,
		"postgres://localhost/a":                      false,
		"postgres://[::1]/a":                          false,
		"postgres:///a?host=/run/postgresql":          false,
	} {
		parsed, err := parseConfig(Config{URL: url})
		require.NoError(t, err, url)
		conn := parsed.ConnConfig
		assert.Equal(t, verified, conn.TLSConfig != nil && !conn.TLSConfig.InsecureSkipVerify, url)
		for _, fallback := range conn.Fallbacks {
			assert.Equal(t, verified, fallback.TLSConfig != nil && !fallback.TLSConfig.InsecureSkipVerify, url)
		}
	}
}

func TestABadURLIsExplainedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	for url, cause := range map[string]string{
		"":                                                 "must look like",
		"mysql://me:hunter2@host/a":                        "must look like",
		"postgres://me:hunter2@host:port/a":                "port",
		"postgres://me:hunter2/x@host/a":                   "percent-encode",
		"postgres://me:12/hunter2@host/a":                  "percent-encode",
		"postgres://me:x@hunter2@host/a":                   "percent-encode",
		"postgres://me:hunter2%zz@host/a":                  "percent-encode",
		"postgres://me:hunter2@host/a?sslmode=yes":         "sslmode must be",
		"postgres://me:hunter2@host/a?sslrootcert=/absent": "/absent",
	} {
		_, err := parseConfig(Config{URL: url})
		require.ErrorContains(t, err, cause, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOldServersAndNarrowEncodingsAreRefused(t *testing.T) {
	t.Parallel()
	require.EqualError(t, checkServer(140012, "14.12", "UTF8"), "PostgreSQL 14.12 is too old: version 15 or newer is needed")
	require.ErrorContains(t, checkServer(150000, "15.0", "LATIN1"), "LATIN1")
	require.NoError(t, checkServer(150000, "15.0", "UTF8"))
}
