//go:build unix

package e2e

import (
	"net/http"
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
)

// crashDuring kills and restarts the daemon during each of these requests.
func crashDuring(i *instance.Instance, model *scripted.Server, requests ...int) {
	i.T.Helper()
	for _, n := range requests {
		awaitRequest(i, model, n)
		crashAndRestart(i)
	}
}

func TestThreeFruitlessRecoveriesFailTheTurn(t *testing.T) {
	t.Parallel()
	stuck := endlessReply()
	i, model, c := serveScript(t, scripted.InOrder(stuck, stuck, stuck, stuck, scripted.Text("at last")))
	c.Send("go")
	crashDuring(i, model, 1, 2, 3, 4)

	assert.Contains(t, c.Await("failed").Conversation.Failure, "3 attempts")
	messages := c.Messages()
	require.Len(t, messages, 2)
	assert.Contains(t, messages[1].Text, "3 attempts")
	assert.Len(t, model.Requests(), 4)
	assert.Equal(t, "at last", c.Say("try again")[3].Text)
}

func TestAWholeStepStartsTheCountAgain(t *testing.T) {
	t.Parallel()
	stuck := endlessReply()
	i, model, c := serveScript(t, scripted.InOrder(stuck, stuck, stuck, bashCall("echo step"), stuck, stuck, scripted.Text("done")))
	c.Send("go")
	crashDuring(i, model, 1, 2, 3, 5, 6)

	assert.Contains(t, settledLines(c), "assistant: done")
}

func TestCleanShutdownsSpendNoAttempt(t *testing.T) {
	t.Parallel()
	stuck := endlessReply()
	i, model, c := serveScript(t, scripted.InOrder(stuck, stuck, stuck, stuck, stuck, scripted.Text("done")))
	c.Send("go")
	crashDuring(i, model, 1, 2)
	for _, n := range []int{3, 4} {
		awaitRequest(i, model, n)
		i.Stop()
		i.Start()
	}
	crashDuring(i, model, 5) // the third attempt is still there

	assert.Equal(t, []string{"user: go", "assistant: done"}, settledLines(c))
}

func TestACorruptJournalHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	i, model, corrupt := serveScript(t, scripted.InOrder(endlessReply(), endlessReply(), scripted.Text("done")))
	sound := i.Converse(contract.NewConversation{})
	corrupt.Send("one")
	sound.Send("two")
	awaitRequest(i, model, 2)
	i.Kill()
	_, err := pgtest.Connect(t, i.DatabaseURL).Exec(i.Context, `UPDATE entries SET payload = '[]' WHERE conversation_id = $1`, corrupt.ID)
	require.NoError(t, err)
	i.Start()

	assert.Contains(t, awaitRequest(i, model, 3).Last().Text, "two")
	assert.Equal(t, []string{"user: two", "assistant: done"}, settledLines(sound))
	feed := i.Follow("/events", "")
	var seen contract.Conversation
	for i.Call(http.MethodGet, corrupt.Path(""), nil, &seen); seen.ID != corrupt.ID || seen.Status == "working"; {
		feed.Until(&seen, contract.EventConversation)
	}
	assert.Contains(t, seen.Failure, "could not be stored or read")
	for _, view := range []string{"/messages", "/events"} {
		assert.Equal(t, "journal_unreadable", i.Refused(http.MethodGet, corrupt.Path(view), nil).Code)
	}
	i.Call(http.MethodDelete, corrupt.Path(""), nil, nil)
}

func TestSIGTERMLetsARunningToolFinish(t *testing.T) {
	t.Parallel()
	held := newLatch(t)
	i, model, c := serveScript(t, scripted.Sequence(bashCall(held.command()+"; echo finished | tee -a log"), scripted.Text("done")))
	c.Send("go")
	held.await()
	require.NoError(t, i.Process.Signal(syscall.SIGTERM))
	require.NoError(t, i.Log.Await(i.Context, "stopping"))
	held.release()
	require.NoError(t, i.Process.Wait())
	i.Start()

	awaitRequest(i, model, 2)
	lines := settledLines(c)
	require.Len(t, lines, 4)
	assert.Contains(t, lines[2], "finished")
	assert.NotContains(t, lines[2], "outcome unknown")
	assert.Equal(t, "finished\n", workFile(c, "log"))
}

func TestRequestsExtendAcrossAClockChangeAndARestart(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	i.Env = []string{"TZ=Europe/Prague"}
	i.Start()
	thinking := scripted.Calls(bashCall("echo one"), bashCall("echo two"))
	thinking.Reasoning = "Two commands will do."
	script := scripted.Sequence(thinking, scripted.Response{Reasoning: "They did.", Text: "first"}, scripted.Text("second"))
	talks := map[*scripted.Server]*instance.Conversation{}
	for _, api := range []provider.API{provider.Anthropic, provider.OpenAIChat, provider.OpenAIResponses, provider.Google} {
		model := i.UseModel(api, script)
		talks[model] = i.Converse(contract.NewConversation{Yolo: true})
		assert.Equal(t, thinking.Reasoning, talks[model].Say("one")[1].Reasoning)
	}
	i.Set(map[string]any{"timezone": "Pacific/Kiritimati"})
	i.Env = []string{"TZ=Pacific/Pago_Pago"}
	crashAndRestart(i)

	for model, c := range talks {
		c.Say("two")
		requests := model.Requests()
		require.Len(t, requests, 3)
		last := requests[2]
		assert.NoError(t, scripted.Extends(requests[0], last), last.API)
		assert.NoError(t, scripted.Extends(requests[1], last), last.API)
		assert.Contains(t, last.Messages[0].Text, "Europe/Prague", last.API)
		assert.Contains(t, last.Last().Text, "Pacific/Kiritimati", last.API)
		assert.NotContains(t, strings.Join(last.System, ""), "Current date", last.API)
	}
}
