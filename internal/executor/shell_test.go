//go:build linux

package executor

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk"
)

func TestShellOfADeadDaemonRunsNothing(t *testing.T) {
	t.Parallel()
	root, host := project(t)
	process, err := host.Start(t.Context(), sdk.Command{Script: "touch ran; touch more"}, io.Discard)
	require.NoError(t, err)
	hold := process.(*shell).hold
	_, err = hold.WriteString("touch ran;")
	require.NoError(t, err)
	require.NoError(t, hold.Close())

	assert.Equal(t, 125, (<-process.Exited()).Code)
	assert.NoFileExists(t, root+"/ran")
}

func TestAReusedPIDIsLeftAlone(t *testing.T) {
	t.Parallel()
	_, host := project(t)
	var output strings.Builder
	process, err := host.Start(t.Context(), sdk.Command{Script: "echo unharmed"}, &output)
	require.NoError(t, err)
	earlier := process.Ref()
	earlier.StartTime--
	require.NoError(t, EndTree(earlier))

	process.Release()
	assert.Zero(t, (<-process.Exited()).Code)
	assert.Equal(t, "unharmed\n", output.String())
}
