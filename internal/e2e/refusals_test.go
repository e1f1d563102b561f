//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// refusedServe returns what a daemon that must not start has printed.
func refusedServe(i *instance.Instance, env ...string) string {
	i.T.Helper()
	cmd := i.Command("serve")
	cmd.Env = append(cmd.Env, env...)
	outcome := i.Run(cmd)
	assert.Equal(i.T, 1, outcome.Code)
	return outcome.Stdout + outcome.Stderr
}

// refusingAddress is a loopback port that nothing listens on. The test holds it
// as the near end of a connection, so that no other server can be given it.
func refusingAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = conn.Close(), listener.Close() })
	return conn.LocalAddr().String()
}

func TestAWrongProviderIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	i.Set(map[string]any{"retry": map[string]int{"maxAttempts": 2, "baseDelayMs": 1}})
	i.WithoutChores()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!DOCTYPE html><html><body>Welcome</body></html>")
	}))
	t.Cleanup(page.Close)
	model := scripted.Start(t, scripted.Always(scripted.Text("done")),
		scripted.WithKey("the-right-key"), scripted.WithModels("known"), scripted.ExpectRefusals(scripted.ReasonKey, scripted.ReasonModel))
	use := func(url, key, id string) {
		i.Call(http.MethodPost, "/providers", contract.NewProvider{
			Name: "p", API: "anthropic", BaseURL: url, APIKey: key, Models: []contract.Model{{ID: id}}, Replace: true, Default: true,
		}, nil)
	}
	sound, closed := model.URL("anthropic"), refusingAddress(t)

	for _, wrong := range []struct{ url, key, model, cause string }{
		{"http://" + closed, "the-right-key", "known", closed + ".*refused"},
		{page.URL, "the-right-key", "known", "(?i)html|web page"},
		{sound, "the-wrong-key", "known", "key"},
		{sound, "the-right-key", "invented", "model.*invented"},
	} {
		use(wrong.url, wrong.key, wrong.model)
		assert.Regexp(t, wrong.cause, i.Refused(http.MethodPost, "/providers/p/test", nil).Detail)
		c := i.Converse(contract.NewConversation{})
		c.Send("keep this")
		failure := c.Await("failed").Conversation.Failure
		assert.Regexp(t, wrong.cause, failure)
		assert.NotContains(t, failure, wrong.key)

		use(sound, "the-right-key", "known")
		c.Call(http.MethodPatch, c.Path(""), contract.ConversationChange{Model: new("p/known")}, nil)
		c.Say("again")
		requests := model.Requests()
		assert.Contains(t, requests[len(requests)-1].Messages[0].Text, "keep this")
	}
}

func TestABadStartNamesItsCause(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	closed := refusingAddress(t)

	for _, bad := range []struct{ env, cause string }{
		{"ELOWEN_LISTEN=" + taken.Addr().String(), taken.Addr().String() + ": the address is already in use"},
		{"ELOWEN_LISTEN=127.0.0.1", "HOST:PORT"},
		{"ELOWEN_HOME=" + filepath.Join(file, "home"), "cannot write to the home " + file},
		{"ELOWEN_POOL_SIZE=many", "ELOWEN_POOL_SIZE"},
		{"ELOWEN_PUBLIC_URL=elowen", "public URL"},
		{"ELOWEN_DATABASE_URL=postgres://elowen:hunter2@" + closed + "/elowen", "refused"},
		{"ELOWEN_DATABASE_URL=postgres://elowen:hunter2@127.0.0.1:port/elowen", "database URL"},
	} {
		output := refusedServe(i, bad.env)
		assert.Contains(t, output, bad.cause)
		assert.NotContains(t, output, "hunter2")
	}
	for _, config := range []string{`{"databaseUrl": "postgres://elowen:hunter2@`, `{"lisen": ""}`, `{"poolSize": "4"}`, `{"poolSize": 4}}`} {
		require.NoError(t, os.WriteFile(i.Home.ConfigFile(), []byte(config), 0o600))
		output := refusedServe(i, "ELOWEN_LISTEN="+taken.Addr().String())
		assert.Contains(t, output, i.Home.ConfigFile(), config)
		assert.NotContains(t, output, "hunter2")
	}

	require.NoError(t, os.WriteFile(i.Home.ConfigFile(), []byte("\uFEFF{\r\n\"poolSize\": 1\r\n}\r\n"), 0o600))
	i.Start().UseModel("anthropic", scripted.Sequence(bashCall("echo one"), scripted.Text("done")))
	assert.Len(t, i.Converse(contract.NewConversation{Yolo: true}).Say("go"), 4)
}

func TestASecondDaemonNamesTheFirstAndLeavesItBe(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	i, model, c := serveScript(t, scripted.InOrder(scripted.Response{Text: "done", Hold: hold}))
	c.Send("go")
	awaitRequest(i, model, 1)
	before, err := os.ReadFile(i.Home.ClientFile())
	require.NoError(t, err)

	holder := fmt.Sprintf("pid %d", i.Process.Pid)
	assert.Regexp(t, holder+".*already running", refusedServe(i))
	assert.Contains(t, refusedServe(i, "ELOWEN_HOME="+t.TempDir()), "another daemon is using this database: "+holder)

	close(hold)
	assert.Equal(t, []string{"user: go", "assistant: done"}, settledLines(c))
	after, err := os.ReadFile(i.Home.ClientFile())
	require.NoError(t, err)
	assert.Equal(t, before, after)
}
