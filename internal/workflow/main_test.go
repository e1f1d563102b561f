package workflow_test

import (
	"net/http"
	"testing"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestMain(m *testing.M) { instance.Main(m) }

type (
	args = map[string]any
	cast = map[string]scripted.Script
)

var call, steps, text = scripted.Call, scripted.Steps, scripted.Text

// start runs a daemon whose nodes, unless they are cast, say "ok".
func start(t *testing.T, parts cast) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	parts["*"] = steps(text("ok"))
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, scripted.Cast(parts))
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

// node is played by the part of its own name.
func node(id string, deps ...string) sdk.Node {
	return sdk.Node{ID: id, Task: sdk.Task{Text: "@" + id}, Deps: deps}
}

func run(c *instance.Conversation, nodes ...sdk.Node) (started contract.Workflow) {
	c.T.Helper()
	c.Call(http.MethodPost, c.Path("/workflows"), contract.NewWorkflow{Nodes: nodes}, &started)
	return started
}

func statuses(w contract.Workflow) map[string]string {
	all := map[string]string{}
	for _, n := range w.Nodes {
		all[n.ID] = n.Status
	}
	return all
}

// held is a reply that waits for release, and signals on asked first.
func held(asked chan<- struct{}, release <-chan struct{}) scripted.Script {
	return func(scripted.Request) scripted.Response {
		asked <- struct{}{}
		return scripted.Response{Text: "ok", Hold: release}
	}
}
