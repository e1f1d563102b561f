//go:build unix

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestKillInsideATypedCommand(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	i, model, c := serveScript(t, scripted.Always(scripted.Text("done")))
	for _, line := range []string{"echo inside >> log; " + held.command(), "echo behind >> log"} {
		c.Call(http.MethodPost, c.Path("/shell"), contract.ShellCommand{Command: line}, nil)
	}
	held.await()
	crashAndRestart(i)

	lines := settledLines(c)
	require.Len(t, lines, 6)
	assert.Contains(t, lines[2], "outcome unknown")
	assert.Equal(t, "inside\nbehind\n", workFile(c, "log"))
	assert.Empty(t, model.Requests())
}

func TestCLIFindsConversationsAgain(t *testing.T) {
	sh := startCLIShell(t)
	sh.UseModel(provider.Anthropic, scripted.Always(scripted.Text("100% \x1b[2Jsure")))
	sh.Converse(contract.NewConversation{Title: "Another"})
	c := sh.Converse(contract.NewConversation{})
	c.Say("hello")

	sh.ok("conversation", "rename", c.ID, "Two", "words")
	sh.ok("conversation", "pin", c.ID)
	pinned := cliItems[contract.Conversation](sh, "conversation", "list", "--pinned")
	require.Len(t, pinned, 1)
	assert.Equal(t, "Two words", pinned[0].Title)
	sh.ok("conversation", "unpin", c.ID)
	assert.Empty(t, cliItems[contract.Conversation](sh, "conversation", "list", "--pinned"))

	table := sh.ok("conversation", "search", "0%", "--all")
	assert.Regexp(t, c.ID+` +\d+ +Two words +100%`, table)
	assert.NotContains(t, table, "\x1b")
	assert.Empty(t, cliItems[contract.Match](sh, "conversation", "search", "not", "said"))
	assert.Contains(t, sh.fails("conversation", "rename", c.ID, " "), "cannot be empty")
	assert.Contains(t, sh.fails("conversation", "pin", "absent"), "no such conversation")
	sh.exits(2, "conversation", "search")
}
