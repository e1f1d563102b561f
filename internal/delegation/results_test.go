package delegation_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestACallSettlesAfterItsOwnChildrenWithAllItsFinalReplies(t *testing.T) {
	t.Parallel()
	leaf := newGate()
	i, model, c := start(t, cast{
		"root": steps(delegate("@child"), noted), "child": steps(delegate("@leaf"), text("first"), text("second")), "leaf": leaf.saying("deep"),
	})
	c.Say("@root")
	<-leaf.asked
	c.Child(0).Await("idle")
	assert.Equal(t, "running", c.Children()[0].Status)
	close(leaf.open)

	delivered := c.Delivered()
	require.Equal(t, []string{"first\n\nsecond"}, texts(delivered))
	assert.Equal(t, c.Children()[0].ResultID, delivered[0].ResultID)
	assert.Contains(t, model.RequestsOf("root")[2].Last().Text, c.Children()[0].ID)
	assert.Contains(t, model.RequestsOf("leaf")[0].Last().Text, "sub-agent")
	assert.EqualValues(t, len(model.Requests()), c.Await("idle").Conversation.Usage.Requests, "a total includes descendants")
	assert.Equal(t, "sub_agent", c.Refused(http.MethodPost, c.Child(0).Path("/messages"), contract.NewMessage{Text: "hi"}).Code)
	var listed contract.List[contract.Conversation]
	i.Call(http.MethodGet, "/conversations", nil, &listed)
	assert.Len(t, listed.Items, 1)
}

func TestAJobHoldsACallOpenAndAServiceDoesNot(t *testing.T) {
	t.Parallel()
	background := func(mode string) scripted.Script {
		command := args{"command": "until [ -e " + mode + " ]; do sleep 0.01; done", "run_in_background": true, "backgroundMode": mode}
		return steps(call("Bash", command), text("started"), text("exited"))
	}
	_, model, c := start(t, cast{"root": steps(delegate("@service", foreground), delegate("@job"), noted), "job": background("job"), "service": background("service")})
	c.Send("@root")
	c.AwaitState(func(s contract.State) bool { return s.Conversation.Status == "idle" })
	c.Child(1).Await("idle")
	require.Equal(t, []string{"done", "running"}, []string{c.Children()[0].Status, c.Children()[1].Status})

	for _, name := range []string{"service", "job"} {
		require.NoError(t, os.WriteFile(filepath.Join(c.Dir, name), nil, 0o644))
	}
	assert.Equal(t, "started\n\nexited", c.Delivered()[1].Text)
	c.Child(0).AwaitState(func(s contract.State) bool {
		return len(s.Conversation.Processes) == 0 && s.Conversation.Status == "idle"
	})
	assert.Len(t, model.RequestsOf("service"), 2, "its service's exit does not wake a child that has reported")
}

func TestAForegroundResultIsTheToolsAndComesOnlyOnce(t *testing.T) {
	t.Parallel()
	child := newGate()
	_, model, c := start(t, cast{"root": steps(delegate("@child", foreground), noted), "child": child.saying("answer")})
	c.Send("@root")
	assert.Empty(t, c.Await("waiting").Waits, "nobody has anything to answer")
	c.Send("meanwhile")
	close(child.open)

	delivered := c.Delivered()
	require.Len(t, delivered, 1)
	assert.Equal(t, "tool", delivered[0].Role)
	assert.Regexp(t, "^answer\n\n.*"+c.Children()[0].ID, delivered[0].Text)
	assert.Len(t, model.RequestsOf("root"), 2)
}

func TestAForegroundCallCanBeMovedToTheBackground(t *testing.T) {
	t.Parallel()
	child := newGate()
	_, _, c := start(t, cast{"root": steps(delegate("@child", foreground), noted), "child": child.saying("answer")})
	c.Send("@root")
	c.Await("waiting")
	path := c.Path("/children/" + c.Children()[0].ID)
	assert.Equal(t, http.StatusNotFound, c.Refused(http.MethodGet, path+"/result", nil).Status)

	c.Call(http.MethodPost, path+"/background", nil, nil)

	c.Await("idle")
	assert.Equal(t, "not_in_foreground", c.Refused(http.MethodPost, path+"/background", nil).Code)
	close(child.open)
	delivered := c.Delivered()
	require.Equal(t, []string{"answer"}, texts(delivered))
	assert.Equal(t, "event", delivered[0].Role)
}

func TestResultsThatWaitShareOneFollowUp(t *testing.T) {
	t.Parallel()
	busy := call("Bash", args{"command": "until [ -e go ]; do sleep 0.01; done"})
	_, model, c := start(t, cast{"root": steps(calls(delegate("@child"), delegate("@child"), busy), noted), "child": steps(text("answer"))})
	c.Send("@root")
	c.AwaitState(func(s contract.State) bool {
		return len(s.Conversation.Processes) == 1 && s.Conversation.PendingResults == 0
	})
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "go"), nil, 0o644))
	assert.Len(t, c.Delivered(), 2)
	assert.Len(t, model.RequestsOf("root"), 2)
}

func TestContinuingSteersABusyChildAndRestartsAnIdleOne(t *testing.T) {
	t.Parallel()
	first := newGate()
	_, _, c := start(t, cast{"puppet": puppet, "child": func(r scripted.Request) scripted.Response {
		if r.Replies() == 0 {
			return first.saying("one")(r)
		}
		return text([]string{"", "two", "three"}[r.Replies()])
	}})
	order(c, "Delegate", args{"task": "@child", "name": "helper"})
	<-first.asked
	id := c.Children()[0].ID
	order(c, "DelegateContinue", args{"id": id, "message": "steer"})
	assert.Contains(t, order(c, "DelegateList", args{}).Text, id+"\trunning\thelper")
	close(first.open)
	c.Settle()
	order(c, "DelegateContinue", args{"id": id, "message": "again"})

	assert.Equal(t, []string{"one\n\ntwo", "three"}, texts(c.Delivered()))
	assert.Equal(t, "three", order(c, "DelegateRead", args{"id": id}).Text)
	stranger := c.Converse(contract.NewConversation{})
	for tool, arguments := range map[string]args{"DelegateRead": {"id": id}, "DelegateStop": {"id": id}, "DelegateContinue": {"id": id, "message": "m"}} {
		assert.Contains(t, order(stranger, tool, arguments).Text, "no such sub-agent")
	}
}

func TestAMegabyteArrivesAsAPreviewAndReadsBackByteForByte(t *testing.T) {
	t.Parallel()
	result := strings.Repeat("é\x00 line\r\n", 100_000)
	_, model, c := start(t, cast{"puppet": puppet, "child": steps(text(result))})
	order(c, "Delegate", args{"task": "@child"})
	delivered := c.Delivered()[0]

	assert.Less(t, len(delivered.Text), 6000)
	_, path, _ := strings.Cut(delivered.Text, "stored in ")
	path, _, _ = strings.Cut(path, "\n")
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, result == string(stored))

	id, runes, read := c.Children()[0].ID, []rune(result), ""
	for _, page := range []args{{"id": id}, {"id": id, "offset": 8000, "limit": 50_000}, {"id": id, "offset": len(runes) - 5}} {
		order(c, "DelegateRead", page)
		sent := model.RequestsOf("puppet")
		text, _, _ := strings.Cut(sent[len(sent)-1].Last().Results[0].Text, "\n\n[done")
		read += text
	}
	assert.True(t, string(runes[:58_000])+string(runes[len(runes)-5:]) == read)
	assert.Contains(t, order(c, "DelegateRead", args{"id": id, "limit": 50_001}).Text, "50000")
}

func TestALargeResultThatCannotBeStoredIsAnError(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, cast{"root": steps(delegate("@child", foreground), delegate("@child"), noted), "child": steps(text(strings.Repeat("x", 60_001)))})
	require.NoError(t, os.WriteFile(filepath.Join(string(i.Home), "outputs"), nil, 0o600))
	c.Send("@root")
	delivered := c.Delivered()
	require.Len(t, delivered, 2)
	for _, m := range delivered {
		assert.True(t, m.IsError)
		assert.Contains(t, m.Text, "DelegateRead")
	}
}

func TestAChildThatFailsStallsOrIsDeletedWakesItsParentWithAnError(t *testing.T) {
	t.Parallel()
	held := newGate()
	i, _, c := start(t, cast{
		"puppet": puppet, "held": held.saying("never"), "asks": steps(call("AskUserQuestion", args{"questions": []args{{"question": "Well?"}}}), text("asked")),
		"fails": steps(delegate("@quick"), text(strings.Repeat("é", 150_000)), scripted.Fail(400, "refused")), "quick": held.saying("quick"),
	})
	order(c, "Delegate", args{"task": "@held"})
	<-held.asked
	c.Call(http.MethodDelete, c.Child(0).Path(""), nil, nil)
	assert.Contains(t, c.Delivered()[0].Text, "deleted")

	order(c, "Delegate", args{"task": "@asks"})
	question := c.AwaitWait()
	order(c, "Delegate", args{"task": "@held"})
	i.Set(args{"stallMinutes": 0.005})
	c.AwaitState(func(s contract.State) bool { return s.Conversation.PendingResults == 1 })
	i.Set(args{"stallMinutes": nil})
	c.Answer(question.ID, contract.WaitAnswer{Decision: "deny"})
	delivered := c.Delivered()
	assert.Contains(t, delivered[1].Text, "without activity")
	assert.Equal(t, "asked", delivered[2].Text, "a child that waits for a person has not stalled")

	order(c, "Delegate", args{"task": "@fails"})
	c.Child(3).Await("idle")
	close(held.open)
	assert.True(t, c.Delivered()[3].IsError)
	var failed contract.Result
	c.Call(http.MethodGet, c.Path("/children/"+c.Children()[3].ID+"/result"), nil, &failed)
	assert.Contains(t, failed.Text[:200], "refused")
	assert.Len(t, []rune(failed.Text), 100_000)

	i.Set(args{"resultRetentionMinutes": 0})
	assert.Empty(t, c.Children())
	assert.Contains(t, order(c, "DelegateList", args{"limit": 1}).Text, "error")
}

func TestStopEndsTheWholeTreeWithOneResultEachAndWakesNobody(t *testing.T) {
	t.Parallel()
	leaf := newGate()
	_, model, c := start(t, cast{
		"root": steps(delegate("@child"), delegate("@child", foreground)), "child": steps(delegate("@leaf"), noted), "leaf": leaf.saying("late"),
	})
	c.Send("@root")
	<-leaf.asked
	<-leaf.asked
	for n := range 2 {
		c.Child(n).Await("idle")
	}
	made := len(model.Requests())

	c.Stop()
	close(leaf.open)

	require.Len(t, c.Delivered(), 2)
	for n := range 2 {
		assert.Equal(t, "stopped", c.Children()[n].Status)
		assert.Len(t, c.Child(n).Delivered(), 1)
		c.Child(n).Child(0).Settle()
	}
	assert.Len(t, model.Requests(), made)
}

func TestStoppingAChildWakesItsParentAndItCanBeContinued(t *testing.T) {
	t.Parallel()
	first := newGate()
	_, model, c := start(t, cast{"puppet": puppet, "child": first.saying("cut off"), "again": steps(text("fresh"))})
	order(c, "Delegate", args{"task": "@child"})
	<-first.asked
	c.Child(0).Stop()
	assert.Contains(t, c.Delivered()[0].Text, "stopped")
	assert.Len(t, model.RequestsOf("puppet"), 3)

	order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "@child"})
	<-first.asked
	order(c, "DelegateStop", args{"id": c.Children()[0].ID})
	order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "@again"})
	delivered := c.Delivered()
	require.Len(t, delivered, 3)
	assert.Equal(t, "fresh", delivered[2].Text)
}

func TestAForegroundCallRestsAfterAnApprovalThatCameLate(t *testing.T) {
	t.Parallel()
	child := newGate()
	i, _, _ := start(t, cast{"root": steps(delegate("@child", foreground), noted), "child": child.saying("answer")})
	c := i.Converse(contract.NewConversation{})
	c.Send("@root")
	c.Await("waiting")
	c.Call(http.MethodPost, "/rules", contract.Rule{Tool: "Delegate", Action: "ask"}, nil)
	// Answering for a node wakes the turn, whose call then meets the new rule.
	c.Call(http.MethodPost, c.Path("/workflows"), contract.NewWorkflow{File: []byte("- {id: a, task: t, approval: true}")}, nil)
	c.Answer(c.AwaitWait().ID, contract.WaitAnswer{Decision: "deny"})
	c.Answer(c.AwaitWait().ID, contract.WaitAnswer{Decision: "once"})

	c.Await("waiting")

	close(child.open)
	assert.Contains(t, c.Delivered()[0].Text, "answer")
}
