//go:build unix

package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHaltStopsAServerAndStartsNone(t *testing.T) {
	t.Parallel()
	i := newInstance(t, filepath.Join(openDir(t), "postgres"))
	require.NoError(t, Halt(t.Context(), i.dir))
	assert.NoDirExists(t, i.dir)

	c := i.start()
	require.NoError(t, Halt(t.Context(), i.dir))
	assert.False(t, c.server.alive())
	stopped, err := os.ReadFile(c.logFile())
	require.NoError(t, err)
	assert.Contains(t, string(stopped), "database system is shut down")

	require.NoError(t, Halt(t.Context(), i.dir))
	again, err := os.ReadFile(c.logFile())
	require.NoError(t, err)
	assert.Equal(t, string(stopped), string(again))
}
