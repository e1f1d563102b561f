package delegation_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestWhatPlanModeStartsStaysReadOnly(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, cast{"puppet": puppet, "fork": scripted.Always(text("forked"))})
	i.Call(http.MethodPatch, c.Path(""), args{"mode": "plan"}, nil)
	require.Contains(t, order(c, "Delegate", args{"task": "@fork", "fork": true, "background": false}).Text, "forked")

	fork := model.Requests()[1]
	assert.Contains(t, strings.Join(fork.System, "\n"), "Plan mode is over")
	assert.NotContains(t, strings.Join(fork.System, "\n"), "Plan mode is on")
	assert.NotContains(t, fork.ToolNames(), "ExitPlanMode")
	assert.NotContains(t, fork.ToolNames(), "Write")
	i.Call(http.MethodPatch, c.Path(""), args{"mode": "build"}, nil)
	assert.Contains(t, order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "m", "write_access": true}).Text, "started in plan mode")
}

func TestAWritingCallerWaitsForTheEndOfAClampedCall(t *testing.T) {
	t.Parallel()
	held := newGate()
	touch := func(r scripted.Request) scripted.Response {
		if r.Last().Role == scripted.RoleTool {
			return noted
		}
		return call("Bash", args{"command": "touch written"})
	}
	i, _, c := start(t, cast{"puppet": puppet, "quick": scripted.Always(noted), "held": held.saying("looked"), "writer": touch})
	order(c, "Delegate", args{"task": "@quick", "background": false})
	child := c.Children()[0].ID
	i.Call(http.MethodPatch, c.Path(""), args{"mode": "plan"}, nil)
	order(c, "DelegateContinue", args{"id": child, "message": "@held"})
	i.Call(http.MethodPatch, c.Path(""), args{"mode": "build"}, nil)

	c.Send(`@puppet DelegateContinue {"id":"` + child + `","message":"\u0040writer","background":false}`)
	assert.Empty(t, c.Await("waiting").Waits, "no person can answer it")
	i.Stop()
	i.StartInProcess()
	assert.NoFileExists(t, c.Dir+"/written")
	close(held.open)
	c.Settle()
	assert.FileExists(t, c.Dir+"/written")
	assert.Len(t, c.Delivered(), 3)
}

func TestPlanModeReachesASubAgentThatAlreadyRuns(t *testing.T) {
	t.Parallel()
	asked, hold := make(chan struct{}), make(chan struct{})
	i, _, c := start(t, cast{"puppet": puppet, "writer": func(r scripted.Request) scripted.Response {
		if r.Replies() > 0 {
			return noted
		}
		close(asked)
		late := call("Bash", args{"command": "touch late"})
		late.Hold = hold
		return late
	}})
	order(c, "Delegate", args{"task": "@writer"})
	<-asked
	i.Call(http.MethodPatch, c.Path(""), args{"mode": "plan"}, nil)
	close(hold)
	c.Settle()
	assert.Contains(t, results(c.Child(0).Messages())[0].Text, "read-only")
	assert.NoFileExists(t, c.Dir+"/late")
}
