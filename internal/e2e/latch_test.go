//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// latch holds a shell command at a known point until the test lets it go.
type latch struct {
	t              *testing.T
	arrived, leave *os.File
}

func newLatch(t *testing.T) *latch {
	t.Helper()
	fifo := func() *os.File {
		path := filepath.Join(t.TempDir(), "fifo")
		require.NoError(t, syscall.Mkfifo(path, 0o600))
		file, err := os.OpenFile(path, os.O_RDWR, 0) // both ends, so that opening never blocks
		require.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	l := &latch{t: t, arrived: fifo(), leave: fifo()}
	t.Cleanup(l.release)
	return l
}

// command is the shell text that stops at the latch.
func (l *latch) command() string {
	return fmt.Sprintf("echo $$ > '%s'; read -r _ < '%s'", l.arrived.Name(), l.leave.Name())
}

// await returns the pid of the shell that has arrived.
func (l *latch) await() string {
	l.t.Helper()
	require.NoError(l.t, l.arrived.SetReadDeadline(time.Now().Add(time.Minute)))
	line, err := bufio.NewReader(l.arrived).ReadString('\n')
	require.NoError(l.t, err)
	return strings.TrimSpace(line)
}

func (l *latch) release() {
	_, err := l.leave.WriteString("\n")
	require.NoError(l.t, err)
}

func bashCall(command string) scripted.Response {
	return scripted.Call("Bash", map[string]any{"command": command})
}

// endlessReply streams a little, and never finishes.
func endlessReply() scripted.Response {
	return scripted.Response{Text: "half a", Hold: make(chan struct{})}
}

// serveScript starts the real binary with a model, and a conversation that never asks.
func serveScript(t *testing.T, script scripted.Script) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	i := instance.New(t).Start()
	model := i.UseModel(provider.Anthropic, script)
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

// awaitRequest returns the model's nth request, with no call to the daemon.
func awaitRequest(i *instance.Instance, model *scripted.Server, n int) scripted.Request {
	i.T.Helper()
	requests, err := model.Await(i.Context, n)
	require.NoError(i.T, err)
	return requests[n-1]
}

func crashAndRestart(i *instance.Instance) {
	i.T.Helper()
	i.Kill()
	i.Start()
}

// settledLines waits for idleness, and returns each message as "role: text".
func settledLines(c *instance.Conversation) []string {
	c.T.Helper()
	c.Await("idle")
	var lines []string
	for _, m := range c.Messages() {
		lines = append(lines, m.Role+": "+strings.TrimSpace(m.Text))
	}
	return lines
}

func workFile(c *instance.Conversation, name string) string {
	c.T.Helper()
	data, err := os.ReadFile(filepath.Join(c.Dir, name))
	require.NoError(c.T, err)
	return string(data)
}
