//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestANewPluginIsTestedBuiltAndCalledOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "Word Count")
	written := i.Run(i.Command("plugin", "new", dir, "--sdk", checkout))
	require.Zero(t, written.Code, written.Stderr)
	assert.Contains(t, i.Run(i.Command("plugin", "new", dir, "--sdk", checkout)).Stderr, "is not empty")
	for _, arguments := range [][]string{{"test", "-vet=off", "./plugin"}, {"build", "-o", "elowen", "."}} {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}

	i = instance.New(t) // whose patience the compiler has not used up
	i.Program = filepath.Join(dir, "elowen")
	i.Start().UseModel(provider.Anthropic, scripted.Cast(map[string]scripted.Script{
		"*":     scripted.Sequence(scripted.Call("Delegate", map[string]any{"task": "@child", "background": false}), scripted.Text("Counted.")),
		"child": scripted.Sequence(scripted.Call("CountWords", map[string]any{"path": "note"}), scripted.Text("Done.")),
	}))
	count := func() string {
		c := i.Converse(contract.NewConversation{})
		require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "note"), []byte("one two"), 0o600))
		c.Send("Count.")
		c.Settle()
		return c.Child(0).Messages()[2].Text
	}
	assert.Equal(t, "2 words", count())
	require.Zero(t, i.Run(i.Command("plugin", "disable", "word-count")).Code)
	assert.Contains(t, count(), "no tool named", "a runner follows its daemon")
}
