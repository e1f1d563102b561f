//go:build unix

package project

import (
	"bytes"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestACopyGoesOnWhereItWasCutOffAndReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	host := executor.New(executor.Scope{WorkDir: dir, Roots: []string{dir}})
	whole := append(bytes.Repeat([]byte("x"), partBytes), "the rest"...)
	for name, c := range map[string]struct {
		there []byte
		taken bool
	}{
		"cut off": {whole[:partBytes], false}, "done": {whole, false},
		"empty": {nil, true}, "shorter": {whole[:partBytes+3], true}, "longer": {append(bytes.Clone(whole), '!'), true},
	} {
		require.NoError(t, os.WriteFile(dir+"/file", c.there, 0o600))
		err := copyTo(t.Context(), host, "file", io.NewSectionReader(bytes.NewReader(whole), 0, int64(len(whole))))
		want := whole
		if c.taken {
			assert.ErrorIs(t, err, sdk.ErrChanged, name)
			want = c.there
		} else {
			assert.NoError(t, err, name)
		}
		got, err := os.ReadFile(dir + "/file")
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), name)
	}
}
