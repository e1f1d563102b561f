//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestKillAfterASendIsAcknowledged(t *testing.T) {
	t.Parallel()
	var killed atomic.Bool
	resumed := make(chan struct{}, 2)
	i, _, c := serveScript(t, func(scripted.Request) scripted.Response {
		if !killed.Load() {
			return endlessReply()
		}
		resumed <- struct{}{}
		return scripted.Text("done")
	})
	message := contract.NewMessage{Text: "go", ClientID: "once"}
	var first, again contract.Accepted
	c.Call(http.MethodPost, c.Path("/messages"), message, &first)
	i.Kill()
	killed.Store(true)
	i.Start()

	select {
	case <-resumed:
	case <-i.Context.Done():
		require.FailNow(t, "the turn did not resume by itself")
	}
	c.Call(http.MethodPost, c.Path("/messages"), message, &again)
	assert.Equal(t, first, again)
	assert.Equal(t, []string{"user: go", "assistant: done"}, settledLines(c))
}

func TestKillMidStream(t *testing.T) {
	t.Parallel()
	i, model, c := serveScript(t, scripted.InOrder(endlessReply(), scripted.Text("whole")))
	stream := c.Follow(c.Path("/events"), "")
	c.Send("go")
	seen := stream.Until(nil, contract.EventMessage)
	stream.Until(nil, contract.EventDelta)
	crashAndRestart(i)

	again := awaitRequest(i, model, 2)
	assert.Equal(t, string(model.Requests()[0].Body), string(again.Body))
	assert.Equal(t, []string{"user: go", "assistant: whole"}, settledLines(c))
	var next contract.Message
	c.Follow(c.Path("/events"), seen.ID).Until(&next, contract.EventMessage)
	assert.Equal(t, "whole", next.Text, "an event id outlives its daemon")
}

func TestKillInsideACommand(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	i, model, c := serveScript(t, scripted.Sequence(scripted.Calls(
		bashCall("echo before >> log"), bashCall("echo inside >> log; "+held.command()), bashCall("echo behind >> log"),
	), scripted.Text("done")))
	c.Send("go")
	pid := held.await()
	c.Send("and this")
	crashAndRestart(i)

	awaitRequest(i, model, 2)
	assert.False(t, tooltest.Alive(t, pid), "the dead daemon's command")
	assert.Equal(t, "before\ninside\nbehind\n", workFile(c, "log"))
	lines := settledLines(c)
	require.Len(t, lines, 7)
	assert.Contains(t, lines[3], "outcome unknown")
	assert.NotContains(t, lines[2]+lines[4], "outcome unknown")
	assert.Equal(t, []string{"user: and this", "assistant: done"}, lines[5:])
	assert.Len(t, model.Requests(), 2)
}

func TestKillWhileAWaitIsOpen(t *testing.T) {
	t.Parallel()
	question := scripted.Call("AskUserQuestion", map[string]any{"questions": []sdk.Question{{Question: "Which colour?"}}})
	i, model, _ := serveScript(t, scripted.Sequence(bashCall("echo line >> log"), question, scripted.Text("done")))
	c := i.Converse(contract.NewConversation{})
	c.Send("go")

	for _, answer := range []contract.WaitAnswer{{Decision: "once"}, {Answers: []sdk.Answer{{Text: "teal"}}}} {
		before := c.Await("waiting").Waits
		require.Len(t, before, 1)
		crashAndRestart(i)
		require.Equal(t, before, c.Await("waiting").Waits)
		c.Answer(before[0].ID, answer)
	}

	assert.Contains(t, awaitRequest(i, model, 3).Last().Results[0].Text, "teal")
	assert.Len(t, settledLines(c), 6)
	assert.Equal(t, "line\n", workFile(c, "log"))
	assert.Len(t, model.Requests(), 3)
}

func TestADeadDaemonsJobGetsOneExit(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	job := scripted.Call("Bash", map[string]any{"command": held.command(), "run_in_background": true})
	i, model, c := serveScript(t, scripted.Sequence(job, scripted.Text("started"), scripted.Text("noted")))
	c.Say("go")
	pid := held.await()
	crashAndRestart(i)

	awaitRequest(i, model, 3)
	assert.False(t, tooltest.Alive(t, pid))
	lines := settledLines(c)
	require.Len(t, lines, 6)
	assert.True(t, strings.HasPrefix(lines[4], "event: "), lines[4])
	crashAndRestart(i)
	assert.Equal(t, lines, settledLines(c))
}

func TestAnAcknowledgedStopHoldsAfterAKill(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	i, model, c := serveScript(t, scripted.Sequence(scripted.Calls(bashCall(held.command()), bashCall("touch behind"))))
	c.Send("go")
	pid := held.await()
	c.Send("queued")
	c.Stop()
	crashAndRestart(i)

	assert.Contains(t, settledLines(c), "user: queued")
	assert.False(t, tooltest.Alive(t, pid))
	assert.NoFileExists(t, filepath.Join(c.Dir, "behind"))
	assert.Len(t, model.Requests(), 1)
}

func TestAStopThatTheDaemonNeverActedOnHolds(t *testing.T) {
	t.Parallel()
	i, model, c := serveScript(t, scripted.InOrder(endlessReply()))
	c.Send("go")
	awaitRequest(i, model, 1)
	i.Kill()
	require.NoError(t, store.New(pgtest.Connect(t, i.DatabaseURL)).Inbox.AcceptStop(i.Context, c.ID))
	i.Start()

	assert.Len(t, settledLines(c), 2)
	assert.Len(t, model.Requests(), 1)
}

func TestKillsThroughoutALongTurnRepeatNothing(t *testing.T) {
	t.Parallel()
	const steps, stride = 40, 5
	var reach atomic.Int64 // keeps the turn from running so far ahead that kills come in a row
	reach.Store(stride / 2)
	i, model, c := serveScript(t, func(request scripted.Request) scripted.Response {
		if request.Replies() > int(reach.Load()) {
			return endlessReply()
		}
		if request.Replies() == steps {
			return scripted.Text("done")
		}
		return bashCall(fmt.Sprintf("echo %d >> log", request.Replies()))
	})
	c.Send("go")
	// Where in its step each kill lands is up to the scheduler.
	for n := 1; n < steps; n += stride {
		stream := c.Follow(c.Path("/events"), "0")
		for range 2*n + n%2 { // a call and a result by turns
			stream.Until(nil, contract.EventMessage)
		}
		i.Kill()
		reach.Add(stride)
		i.Start()
	}

	lines, written := settledLines(c), strings.Fields(workFile(c, "log"))
	require.Len(t, lines, 2*steps+2)
	assert.Equal(t, slices.Compact(slices.Clone(written)), written)
	for step := range steps {
		if !slices.Contains(written, strconv.Itoa(step)) {
			assert.Contains(t, lines[2*step+2], "outcome unknown", "step %d", step)
		}
	}
	requests := model.Requests()
	for n := 1; n < len(requests); n++ {
		assert.NoError(t, scripted.Extends(requests[n-1], requests[n]))
	}
}

func TestToolsRememberAcrossARestart(t *testing.T) {
	t.Parallel()
	edit := func(name string) scripted.Response {
		return scripted.Call("Edit", map[string]any{"file_path": name, "old_string": "old", "new_string": "new"})
	}
	i, model, c := serveScript(t, scripted.Sequence(
		scripted.Calls(scripted.Call("Read", map[string]any{"file_path": "read"}), bashCall("mkdir inner && cd inner")), scripted.Text("one"),
		scripted.Calls(edit("read"), edit("unread"), bashCall("pwd")), scripted.Text("two"),
	))
	for _, name := range []string{"read", "unread"} {
		require.NoError(t, os.WriteFile(filepath.Join(c.Dir, name), []byte("old\n"), 0o644))
	}
	c.Say("look")
	crashAndRestart(i)
	c.Say("change")

	assert.Equal(t, "new\n", workFile(c, "read"))
	assert.Equal(t, "old\n", workFile(c, "unread"))
	assert.Contains(t, awaitRequest(i, model, 4).Last().Results[2].Text, filepath.Join(c.Dir, "inner"))
}
