//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestCLIPlansAndFollowsGoals(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	model := i.UseModel(provider.Anthropic, scripted.InOrder(
		scripted.Text("One."), scripted.Text("Two."),
		scripted.Text("Nearly."), scripted.Call("Goal", map[string]any{"outcome": "done"}), scripted.Text("Reached."),
		scripted.Call("ExitPlanMode", map[string]any{"plan": "1. Do it."}), scripted.Text("Done."),
	))
	run := func(args ...string) instance.Outcome {
		command := i.Command(args...)
		command.Dir = i.Home.Workspace()
		return i.Run(command)
	}

	spent := run("run", "--goal", "--max-turns", "2", "Count on")
	assert.Equal(t, 1, spent.Code)
	assert.Regexp(t, `(?s)One\..*Two\.`, spent.Stdout)
	assert.Contains(t, spent.Stderr, "budget of turns (2) is spent")
	reached := run("run", "--goal", "Get there")
	assert.Equal(t, 0, reached.Code, reached.Stderr)
	assert.Contains(t, reached.Stdout, "Reached.")

	planned := run("run", "--plan", "How?")
	require.Equal(t, [2]any{0, "1. Do it.\n"}, [2]any{planned.Code, planned.Stdout}, planned.Stderr)
	own := filepath.Join(t.TempDir(), "plan.md")
	require.NoError(t, os.WriteFile(own, []byte("\uFEFF1. Do it well.\r\n"), 0o600))
	waitID := regexp.MustCompile(`answer (\S+) approve`).FindStringSubmatch(planned.Stderr)[1]
	require.Equal(t, 0, run("answer", waitID, "approve", "--plan", own).Code)
	requests, err := model.Await(i.Context, 7)
	require.NoError(t, err)
	assert.Regexp(t, `\n1\. Do it well\.\n$`, requests[6].Last().Results[0].Text)
}
