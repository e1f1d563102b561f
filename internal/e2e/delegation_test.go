//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

// troupe is the real binary with a cast of agents.
type troupe struct {
	*instance.Conversation
	daemon *instance.Instance
	model  *scripted.Server
	pooled bool
}

// inEachPool runs a test with the default pool of runners, and with none.
func inEachPool(t *testing.T, test func(t *testing.T, start func(map[string]scripted.Script) *troupe)) {
	t.Parallel()
	for name, env := range map[string][]string{"runners": nil, "no runners": {"ELOWEN_RUNNERS=0"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(parts map[string]scripted.Script) *troupe {
				i := instance.New(t)
				i.Env = env
				model := i.Start().UseModel(provider.Anthropic, scripted.Cast(parts))
				return &troupe{i.Converse(contract.NewConversation{Yolo: true}), i, model, env == nil}
			})
		})
	}
}

func (p *troupe) runners() []contract.Runner {
	var health contract.Health
	p.Call(http.MethodGet, "/health", nil, &health)
	return health.Runners
}

func delegating(part string) scripted.Response {
	return scripted.Call("Delegate", map[string]any{"task": "@" + part})
}

// checkpoint holds replies until it is opened, and signals each arrival.
type checkpoint struct{ arrived, opened chan struct{} }

func newCheckpoint() checkpoint { return checkpoint{make(chan struct{}, 300), make(chan struct{})} }

func (c checkpoint) saying(text string) scripted.Response {
	c.arrived <- struct{}{}
	return scripted.Response{Text: text, Hold: c.opened}
}

func (c checkpoint) await(ctx context.Context, t *testing.T) {
	t.Helper()
	select {
	case <-c.arrived:
	case <-ctx.Done():
		require.FailNow(t, "no request arrived")
	}
}

func TestTwoChildrenAndAGrandchildReportOnceEach(t *testing.T) {
	inEachPool(t, func(t *testing.T, start func(map[string]scripted.Script) *troupe) {
		deep := newCheckpoint()
		p := start(map[string]scripted.Script{
			"root":  scripted.Steps(scripted.Calls(delegating("plain"), delegating("nesting")), scripted.Text("noted")),
			"plain": scripted.Steps(bashCall("echo line >> file"), scripted.Text("plain is done")),
			"nesting": func(r scripted.Request) scripted.Response {
				if strings.Contains(r.Last().Text, "deep is done") {
					return scripted.Text("nesting is done")
				}
				return scripted.Steps(delegating("deep"), scripted.Response{})(r)
			},
			"deep": func(scripted.Request) scripted.Response { return deep.saying("deep is done") },
		})
		p.Send("@root")
		deep.await(p.Context, t)
		assert.Equal(t, p.pooled, len(p.runners()) > 0)
		close(deep.opened)

		delivered := p.Delivered()
		require.Len(t, delivered, 2)
		assert.ElementsMatch(t, []string{"plain is done", "nesting is done"}, []string{delivered[0].Text, delivered[1].Text})
		assert.Len(t, p.Child(1).Delivered(), 1)
		assert.Equal(t, "line\n", workFile(p.Conversation, "file"))
	})
}

// holdRow locks a conversation's row until release, which keeps any result from
// being committed for it.
func holdRow(p *troupe) (release func()) {
	database, locked, done := pgtest.Connect(p.T, p.daemon.DatabaseURL), make(chan struct{}), make(chan struct{})
	var holder sync.WaitGroup
	holder.Go(func() {
		assert.NoError(p.T, database.Tx(p.Context, func(ctx context.Context) error {
			_, err := database.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0")
			if err == nil {
				_, err = database.Exec(ctx, "SELECT FROM conversations WHERE id = $1 FOR NO KEY UPDATE", p.ID)
			}
			close(locked)
			<-done
			return err
		}))
	})
	<-locked
	return func() {
		close(done)
		holder.Wait()
	}
}

func TestAKillAtEachPointLeavesOneResult(t *testing.T) {
	inEachPool(t, func(t *testing.T, start func(map[string]scripted.Script) *troupe) {
		for _, victim := range []string{"daemon", "runner"} {
			for _, point := range []string{"working", "before the commit", "after the commit", "after the read"} {
				if victim == "daemon" || !strings.HasSuffix(t.Name(), "no_runners") {
					killAt(t, start, victim, point)
				}
			}
		}
	})
}

func killAt(t *testing.T, start func(map[string]scripted.Script) *troupe, victim, point string) {
	t.Log("killing the", victim, point)
	child, busy, reading, finished := newCheckpoint(), newCheckpoint(), newCheckpoint(), make(chan struct{}, 10)
	p := start(map[string]scripted.Script{
		"child": func(scripted.Request) scripted.Response { return child.saying("the result") },
		"root": func(r scripted.Request) scripted.Response {
			switch {
			case r.Replies() == 0:
				return delegating("child")
			case strings.Contains(r.Last().Text, "the result"):
				finished <- struct{}{}
				return reading.saying("read")
			}
			return busy.saying("busy")
		},
	})
	kill := func() {
		if victim == "daemon" {
			p.daemon.Kill()
		} else {
			require.NoError(t, syscall.Kill(p.runners()[0].PID, syscall.SIGKILL))
		}
	}
	p.Send("@root")
	child.await(p.Context, t)
	busy.await(p.Context, t)
	switch point {
	case "working":
		kill()
		close(child.opened)
		close(busy.opened)
	case "before the commit":
		release := holdRow(p)
		close(child.opened)
		p.Child(0).Await("idle")
		require.Equal(t, "running", p.Children()[0].Status)
		kill()
		release()
		close(busy.opened)
	case "after the commit":
		close(child.opened)
		p.AwaitState(func(s contract.State) bool { return s.Conversation.PendingResults == 0 })
		kill()
		close(busy.opened)
	case "after the read":
		close(child.opened)
		close(busy.opened)
		reading.await(p.Context, t)
		kill()
	}
	close(reading.opened)
	if victim == "daemon" {
		p.daemon.Start()
	}

	<-finished // with no client attached
	delivered := p.Delivered()
	require.Len(t, delivered, 1)
	assert.Equal(t, []string{"the result", "done"}, []string{delivered[0].Text, p.Children()[0].Status})
	assert.Len(t, p.Child(0).Messages(), 2)
	p.daemon.Stop()
}

func TestAGrandchildsApprovalIsAnsweredAtTheRootAfterARestart(t *testing.T) {
	inEachPool(t, func(t *testing.T, start func(map[string]scripted.Script) *troupe) {
		p := start(map[string]scripted.Script{
			"root":  scripted.Steps(scripted.Call("Delegate", map[string]any{"task": "@child", "background": false}), scripted.Text("noted")),
			"child": scripted.Steps(delegating("deep"), scripted.Text("relayed")),
			"deep":  scripted.Steps(bashCall("echo line >> file"), scripted.Text("done")),
		})
		p.Call(http.MethodPatch, p.Path(""), contract.ConversationChange{Yolo: new(false)}, nil)
		p.Send("@root")
		wait := p.AwaitWait()
		assert.Equal(t, p.Child(0).Child(0).ID, wait.ConversationID)

		crashAndRestart(p.daemon)

		var open contract.List[contract.Wait]
		p.Call(http.MethodGet, p.Path("/waits"), nil, &open)
		require.Equal(t, []contract.Wait{wait}, open.Items)
		p.Answer(wait.ID, contract.WaitAnswer{Decision: "once"})
		assert.Len(t, p.Delivered(), 1)
		assert.Equal(t, "line\n", workFile(p.Conversation, "file"))
	})
}

func TestAWorkflowKilledHalfWayRunsNoFinishedNodeAgain(t *testing.T) {
	inEachPool(t, func(t *testing.T, start func(map[string]scripted.Script) *troupe) {
		const chains, length = 4, 32
		halfWay := newCheckpoint()
		var nodes []sdk.Node
		for n := range chains * length {
			node := sdk.Node{ID: fmt.Sprint(n), Task: sdk.Task{Text: fmt.Sprint("@node-", n)}}
			if n >= chains {
				node.Deps = []string{fmt.Sprint(n - chains)}
			}
			if n/chains == length/2 {
				node.Text = "@middle"
			}
			nodes = append(nodes, node)
		}
		p := start(map[string]scripted.Script{
			"root":   scripted.Steps(scripted.Call("WorkflowStart", map[string]any{"nodes": nodes}), scripted.Text("noted")),
			"middle": func(scripted.Request) scripted.Response { return halfWay.saying("ok") },
			"*":      scripted.Steps(scripted.Text("ok")),
		})
		p.Say("@root")
		for range chains {
			halfWay.await(p.Context, t)
		}
		before := p.Workflow()

		p.daemon.Kill()
		close(halfWay.opened)
		p.daemon.Start()

		delivered := p.Delivered()
		require.Len(t, delivered, 1)
		assert.Contains(t, delivered[0].Text, "128 of 128")
		after := p.Workflow()
		assert.Equal(t, 1, after.Generation)
		assert.Equal(t, before.Nodes[64].ChildID, after.Nodes[64].ChildID, "a running node goes on in the same child")
		assert.Len(t, p.Children(), 128)
		assert.Len(t, p.model.Requests(), 3+128+chains, "only the interrupted requests are made again")
	})
}
