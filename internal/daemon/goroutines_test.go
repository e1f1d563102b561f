package daemon_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) { instance.Main(m) }

// Not parallel: it looks at every goroutine of the process.
func TestRestingConversationsAndAStoppedDaemonHoldNoGoroutine(t *testing.T) {
	bash := func(arguments map[string]any) scripted.Response { return scripted.Call("Bash", arguments) }
	model := scripted.Start(t, scripted.Sequence(
		bash(map[string]any{"command": "touch made"}), scripted.Text("done"),
		bash(map[string]any{"command": "sleep 600", "run_in_background": true}),
		scripted.Response{Text: "so far", Hold: make(chan struct{})},
	))
	i := instance.New(t)
	beforeStart := goleak.IgnoreCurrent()
	i.StartInProcess().Call(http.MethodPost, "/providers", contract.NewProvider{
		Name: "mock", API: string(provider.Anthropic), BaseURL: model.URL(provider.Anthropic), Models: []contract.Model{{ID: scripted.DefaultModel}},
	}, nil)
	i.WithoutChores()
	beforeWork := goleak.IgnoreCurrent()

	idle, waiting := i.Converse(contract.NewConversation{Yolo: true}), i.Converse(contract.NewConversation{})
	idle.Say("go")
	waiting.Send("go")
	waiting.Await("waiting")
	require.NoError(t, goleak.Find(beforeWork,
		// Connections that are kept alive belong to no conversation.
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
		goleak.IgnoreAnyFunction("net/http.(*conn).readRequest"), goleak.IgnoreAnyFunction("net/http.(*connReader).Read"),
	))

	stream := idle.Follow(idle.Path("/events"), "")
	idle.Send("leave a job, a request and a stream open")
	stream.Until(nil, contract.EventDelta)
	i.Stop()
	stream.Close()
	require.NoError(t, goleak.Find(beforeStart))
}
