//go:build unix

package e2e

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/testkit/tooltest"
)

func delegateTo(part string) scripted.Response {
	return scripted.Call("Delegate", map[string]any{"task": "@" + part, "background": false})
}

// family adds a parent that waits for "child".
func family(parts map[string]scripted.Script) scripted.Script {
	parts["parent"] = scripted.Sequence(delegateTo("child"), scripted.Text("thanks"))
	parts["*"] = scripted.Always(scripted.Text("noted"))
	return scripted.Cast(parts)
}

// serveFamily starts the real binary with room for one runner, unless env says otherwise.
func serveFamily(t *testing.T, parts map[string]scripted.Script, env ...string) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	i := instance.New(t)
	i.Env = append([]string{"ELOWEN_RUNNERS=1"}, env...)
	model := i.Start().UseModel(provider.Anthropic, family(parts))
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

// runnerOf returns the pid of the runner that is running a conversation.
func runnerOf(i *instance.Instance, c *instance.Conversation) int {
	i.T.Helper()
	all := i.Runners()
	n := slices.IndexFunc(all, func(r contract.Runner) bool { return slices.Contains(r.Children, c.ID) })
	require.NotEqual(i.T, -1, n, "no runner has %s: %v", c.ID, all)
	return all[n].PID
}

// awaitExit polls, since only its parent can wait for a process.
func awaitExit(t *testing.T, pid int) {
	t.Helper()
	require.Eventually(t, func() bool { return !tooltest.Alive(t, strconv.Itoa(pid)) }, time.Minute, 20*time.Millisecond)
}

func requireOneResult(c *instance.Conversation, text string) {
	c.T.Helper()
	delivered := c.Delivered()
	require.Len(c.T, delivered, 1)
	require.Contains(c.T, delivered[0].Text, text)
}

func toolTexts(c *instance.Conversation) (texts []string) {
	c.T.Helper()
	for _, m := range c.Messages() {
		if m.Role == "tool" {
			texts = append(texts, m.Text)
		}
	}
	return texts
}
