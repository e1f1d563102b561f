//go:build linux

package mcp_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/mcp"
)

const servers = "/plugins/mcp/servers"

func TestMain(m *testing.M) {
	if home := os.Getenv(refresherHome); home != "" {
		refreshToken(home)
		return
	}
	instance.Main(m)
}

// obey has the model call "TOOL ARGUMENTS" from a line of a message that begins with "call ".
func obey(r scripted.Request) scripted.Response {
	for line := range strings.Lines(r.Last().Text) {
		if order, found := strings.CutPrefix(line, "call "); found {
			name, arguments, _ := strings.Cut(order, " ")
			return scripted.RawCall(name, arguments)
		}
	}
	return scripted.Text("Done.")
}

func start(t *testing.T) *instance.Instance {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	i.UseModel(provider.Anthropic, obey)
	return i
}

func call(c *instance.Conversation, order string) contract.Message {
	c.T.Helper()
	return lastResult(c.Say("call " + order))
}

func lastResult(messages []contract.Message) (result contract.Message) {
	for _, message := range messages {
		if message.Role == "tool" {
			result = message
		}
	}
	return result
}

func add(i *instance.Instance, definition mcp.Definition, secrets mcp.Secrets) (added mcp.Server) {
	i.T.Helper()
	i.Call(http.MethodPost, servers, mcp.NewServer{Definition: definition, Secrets: secrets}, &added)
	return added
}

// reference returns the command of a reference server, which `make test` installs.
func reference(t *testing.T, name string, args ...string) []string {
	t.Helper()
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	script, err := filepath.Abs("testdata/servers/node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	require.NoError(t, err)
	require.FileExists(t, script)
	return append([]string{node, script}, args...)
}

// counted has a command note each start of its in a file, and leave a child that
// has neither its session nor its parent, whose pid follows.
func counted(file string, command []string) []string {
	return append([]string{"sh", "-c", `echo "a line of log"; (setsid sleep 600 >/dev/null 2>&1 & echo $$ $! >>"$0"); exec "$@"`, file}, command...)
}

func starts(t *testing.T, file string) []string {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func living(t *testing.T, file string) (count int) {
	t.Helper()
	for pid := range strings.FieldsSeq(strings.Join(starts(t, file), " ")) {
		if tooltest.Alive(t, pid) {
			count++
		}
	}
	return count
}

// awaitNone polls, since nothing signals the end of another's child.
func awaitNone(t *testing.T, file string) {
	t.Helper()
	require.Eventually(t, func() bool { return living(t, file) == 0 }, time.Minute, 10*time.Millisecond)
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
