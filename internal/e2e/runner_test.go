//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/testkit/tooltest"
)

func TestChildrenRunInARunner(t *testing.T) {
	t.Parallel()
	held, finish := newLatch(t), make(chan struct{})
	i, model, c := serveFamily(t, map[string]scripted.Script{
		"child": scripted.Sequence(
			bashCall("mkdir sub; cd sub; echo written > note"), bashCall("basename $PWD"),
			scripted.Call("Read", map[string]any{"file_path": "sub/note"}), delegateTo("grandchild"),
			scripted.Response{Text: "the ", Hold: finish, More: []string{"answer"}},
		),
		"grandchild": scripted.Sequence(bashCall(held.command()), scripted.Text("from below")),
	})
	require.Empty(t, i.Runners(), "the pool starts empty")
	c.Send("@parent")
	held.await()
	child := c.Child(0)
	pid := runnerOf(i, child.Child(0))
	assert.NotEqual(t, i.Process.Pid, pid)
	group, err := syscall.Getpgid(pid)
	require.NoError(t, err)
	assert.Equal(t, pid, group)

	stream := child.Follow(child.Path("/events"), "")
	stream.Until(nil, contract.EventSnapshot)
	held.release()
	var delta contract.Draft
	stream.Until(&delta, contract.EventDelta)
	assert.Equal(t, "the ", delta.Text)
	assert.Equal(t, pid, runnerOf(i, child))
	child.Follow(child.Path("/events"), "").Until(&delta, contract.EventDraft)
	assert.Equal(t, "the ", delta.Text, "for a client that joins mid-reply")
	close(finish)
	var reply contract.Message
	stream.Until(&reply, contract.EventMessage)
	assert.Equal(t, "the answer", reply.Text)

	requireOneResult(c, "the answer")
	results := toolTexts(child)
	require.Len(t, results, 4)
	assert.Equal(t, "sub", strings.TrimSpace(results[1]), "the shell's directory is remembered across the pipe")
	assert.Contains(t, results[2], "written")
	assert.Contains(t, results[3], "from below")
	assert.Equal(t, "key-of-the-test", model.RequestsOf("grandchild")[0].Key)
}

func TestAForwardedResultKeepsItsBytes(t *testing.T) {
	t.Parallel()
	i, _, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Sequence(bashCall("cat raw"), scripted.Text("done"))})
	raw := strings.Repeat("\xff\x00é<\n", 100_000)
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "raw"), []byte(raw), 0o600))
	c.Send("@parent")
	requireOneResult(c, "done")
	stored, err := filepath.Glob(filepath.Join(i.Outputs(c), "call-*"))
	require.NoError(t, err)
	require.Len(t, stored, 1)
	data, err := os.ReadFile(stored[0])
	require.NoError(t, err)
	assert.True(t, string(data) == raw, "%d bytes are stored, of %d", len(data), len(raw))
}

func TestAChildResumesWhenItsRunnerIsLostMidStream(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			wake := make(chan struct{})
			i, model, c := serveFamily(t, map[string]scripted.Script{
				"child": scripted.InOrder(scripted.Response{Text: "stale", Hold: wake}, scripted.Text("whole")),
			}, "ELOWEN_RUNNER_TIMEOUT=3s")
			c.Send("@parent")
			awaitRequest(i, model, 2)
			pid := runnerOf(i, c.Child(0))
			require.NoError(t, syscall.Kill(pid, signal))

			requireOneResult(c, "whole")
			close(wake)
			assert.ErrorIs(t, syscall.Kill(pid, syscall.SIGCONT), syscall.ESRCH, "nothing is left to wake")
			assert.Equal(t, []string{"assistant: whole"}, settledLines(c.Child(0))[1:])
			require.Len(t, i.Runners(), 1)
			assert.NotEqual(t, pid, i.Runners()[0].PID)
		})
	}
}

func TestKillARunnerInsideACommand(t *testing.T) {
	t.Parallel()
	held, shell := newLatch(t), make(chan string, 1)
	i, _, c := serveFamily(t, map[string]scripted.Script{"child": func(r scripted.Request) scripted.Response {
		if r.Replies() == 0 {
			return bashCall("echo line >> log; " + held.command() + "; echo late >> log")
		}
		assert.False(t, tooltest.Alive(t, <-shell), "the command has ended before the child resumes")
		return scripted.Text("done")
	}})
	c.Send("@parent")
	shell <- held.await()
	require.NoError(t, syscall.Kill(runnerOf(i, c.Child(0)), syscall.SIGKILL))

	requireOneResult(c, "done")
	assert.Equal(t, "line\n", workFile(c, "log"))
	results := toolTexts(c.Child(0))
	require.Len(t, results, 1)
	assert.Contains(t, results[0], "outcome unknown")
}

func TestTheDaemonGatesAForwardedCallAgain(t *testing.T) {
	t.Parallel()
	for want, revoke := range map[string]string{
		`no tool named "Bash"`: `UPDATE accounts SET tools = '{Delegate}'`,
		"now needs approval":   `UPDATE conversations SET yolo = false WHERE parent_id IS NULL`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			i, _, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Sequence(bashCall("touch ran"), scripted.Text("done"))})
			// The started mark commits between the runner's check and the daemon's.
			database := pgtest.Connect(t, i.DatabaseURL)
			for _, statement := range []string{
				`CREATE FUNCTION withdraw() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN ` + revoke + `; RETURN NULL; END$$`,
				`CREATE TRIGGER withdraw AFTER INSERT ON entries FOR EACH ROW WHEN (NEW.kind = 'started') EXECUTE FUNCTION withdraw()`,
			} {
				_, err := database.Exec(i.Context, statement)
				require.NoError(t, err)
			}
			c.Send("@parent")
			requireOneResult(c, "done")
			assert.Contains(t, toolTexts(c.Child(0))[0], want)
			assert.NoFileExists(t, filepath.Join(c.Dir, "ran"))
		})
	}
}

func TestAnApprovalHoldsForAForwardedCall(t *testing.T) {
	t.Parallel()
	i, _, _ := serveFamily(t, map[string]scripted.Script{"child": scripted.Sequence(bashCall("echo line >> log"), scripted.Text("done"))})
	c := i.Converse(contract.NewConversation{})
	c.Send("@parent")
	c.Answer(c.AwaitWait().ID, contract.WaitAnswer{Decision: "once"})
	requireOneResult(c, "done")
	assert.Equal(t, "line\n", workFile(c, "log"))
	assert.Len(t, i.Runners(), 1)
}

func TestStopReachesAChildInARunner(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	_, _, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Sequence(bashCall("echo so far; " + held.command()))})
	c.Send("@parent")
	shell := held.await()
	c.Stop()
	c.Child(0).Await("idle")
	assert.False(t, tooltest.Alive(t, shell))
	assert.Contains(t, toolTexts(c.Child(0))[0], "so far")
	assert.Equal(t, "stopped", c.Children()[0].Status)
}

func TestStopKeepsWhatAChildHadSaid(t *testing.T) {
	t.Parallel()
	i, model, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Always(endlessReply())})
	c.Send("@parent")
	awaitRequest(i, model, 2)
	child := c.Child(0)
	stream := child.Follow(child.Path("/events"), "")
	for draft := (contract.Draft{}); draft.Text == ""; {
		stream.Until(&draft, contract.EventDraft, contract.EventDelta)
	}
	c.Stop()
	assert.Contains(t, settledLines(child), "assistant: half a")
}

func TestSigtermDrainsARunner(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	i, _, c := serveFamily(t, map[string]scripted.Script{
		"child": scripted.Sequence(bashCall(held.command()+"; echo finished"), scripted.Text("done")),
	})
	c.Send("@parent")
	held.await()
	pid := runnerOf(i, c.Child(0))
	// A service manager signals every process of the unit.
	require.NoError(t, syscall.Kill(pid, syscall.SIGTERM))
	require.NoError(t, syscall.Kill(pid, syscall.SIGINT))
	require.NoError(t, i.Process.Signal(syscall.SIGTERM))
	require.NoError(t, i.Log.Await(i.Context, "stopping"))
	held.release()
	require.NoError(t, i.Process.Wait())
	assert.False(t, tooltest.Alive(t, strconv.Itoa(pid)))

	i.Start()
	requireOneResult(c, "done")
	assert.Equal(t, "finished", strings.TrimSpace(toolTexts(c.Child(0))[0]))
	assert.NotContains(t, i.Log.String(), "a runner is lost")
}

func TestRunnersEndWithAKilledDaemon(t *testing.T) {
	t.Parallel()
	i, model, c := serveFamily(t, map[string]scripted.Script{"child": scripted.InOrder(endlessReply(), scripted.Text("whole"))})
	c.Send("@parent")
	awaitRequest(i, model, 2)
	pid := runnerOf(i, c.Child(0))
	i.Kill()
	awaitExit(t, pid)
	i.Start()
	requireOneResult(c, "whole")
}

func TestChangesReachALiveRunner(t *testing.T) {
	t.Parallel()
	i, _, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Always(scripted.Text("from the first"))})
	c.Send("@parent")
	requireOneResult(c, "from the first")
	pid := i.Runners()[0].PID

	i.UseModel(provider.Anthropic, family(map[string]scripted.Script{
		"child": scripted.Sequence(bashCall("seq 2000"), scripted.Text("from the second")),
	}))
	i.Set(map[string]any{"inlineLimit": 5000})
	c = i.Converse(contract.NewConversation{Yolo: true})
	c.Send("@parent")
	requireOneResult(c, "from the second")
	assert.Contains(t, toolTexts(c.Child(0))[0], "is stored in")
	assert.Equal(t, pid, i.Runners()[0].PID)
}

func TestThePoolGrowsToItsSizeAndShrinks(t *testing.T) {
	t.Parallel()
	const children = 40
	finish := make(chan struct{})
	i, model, c := serveFamily(t, map[string]scripted.Script{"child": scripted.Always(scripted.Response{Text: "done", Hold: finish})},
		"ELOWEN_RUNNERS=2", "ELOWEN_RUNNER_IDLE=100ms")
	var nodes []map[string]any
	for n := range children {
		nodes = append(nodes, map[string]any{"id": fmt.Sprint("n", n), "task": "@child"})
	}
	c.Call(http.MethodPost, c.Path("/workflows"), map[string]any{"nodes": nodes}, nil)
	awaitRequest(i, model, children)
	busy := i.Runners()
	require.Len(t, busy, 2)
	assert.Len(t, busy[0].Children, children/2)
	assert.Len(t, busy[1].Children, children/2)

	close(finish)
	awaitExit(t, busy[0].PID)
	awaitExit(t, busy[1].PID)
	assert.Empty(t, i.Runners())
	assert.Len(t, model.RequestsOf("child"), children)
}

func TestWithoutRunnersChildrenRunInTheDaemon(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	assert.Contains(t, refusedServe(i, "ELOWEN_RUNNERS=-1"), `ELOWEN_RUNNERS must be a number from 0 to 1000, not "-1"`)
	assert.Contains(t, refusedServe(i, "ELOWEN_RUNNER_TIMEOUT=10"), "ELOWEN_RUNNER_TIMEOUT must be a duration")
	assert.Contains(t, i.Run(i.Command("runner")).Stderr, "only the daemon starts a runner")

	require.NoError(t, os.WriteFile(i.Home.ConfigFile(), []byte(`{"runners": 0}`), 0o600))
	i.Env = []string{"ELOWEN_RUNNERS="}
	i.Start().UseModel(provider.Anthropic, family(map[string]scripted.Script{"child": scripted.Always(scripted.Text("done"))}))
	c := i.Converse(contract.NewConversation{Yolo: true})
	c.Send("@parent")
	requireOneResult(c, "done")
	assert.Empty(t, i.Runners())
}
