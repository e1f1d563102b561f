package workflow_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/workflow"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestAFailedNodeShowsItsCauseAndNotWhatItHadHandedOver(t *testing.T) {
	t.Parallel()
	asked, release := make(chan struct{}, 1), make(chan struct{})
	_, _, c := start(t, cast{
		"late": steps(call("Delegate", args{"task": "@leaf"}), text("## Handover\nall is well"), scripted.Fail(400, "broken")),
		"leaf": held(asked, release),
	})
	run(c, node("late"))
	<-asked
	c.Child(0).Await("idle")
	close(release)
	c.Settle()
	assert.Contains(t, c.Workflow().Nodes[0].Failure, "broken")
}

func TestADependencyIsHandedOverOnceAndUpToItsLimit(t *testing.T) {
	t.Parallel()
	_, model, c := start(t, cast{"long": steps(text("## Handover\n" + strings.Repeat("é", 4000) + "x"))})
	run(c, node("long"), node("short"), node("last", "short", "long", "short"))
	c.Settle()
	handed := model.RequestsOf("last")[0].Last().Text
	assert.Equal(t, 2, strings.Count(handed, "<dependency "))
	assert.Contains(t, handed, ">\n"+strings.Repeat("é", 4000)+"\n<")
	assert.Equal(t, []string{"short", "long"}, c.Workflow().Nodes[2].Deps)
}

func TestAPersonCannotResumeASubAgentsWorkflow(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{}, 2)
	_, _, c := start(t, cast{
		"root": steps(call("Delegate", args{"task": "@child"}), text("noted")), "bad": steps(scripted.Fail(400, "broken")),
		"child": func(r scripted.Request) scripted.Response {
			if r.Replies() == 0 {
				return call("WorkflowStart", args{"nodes": []sdk.Node{node("bad")}, "background": false})
			}
			return held(asked, make(chan struct{}))(r)
		},
	})
	c.Say("@root")
	<-asked
	assert.Equal(t, "sub_agent", c.Refused(http.MethodPost, "/workflows/"+c.Child(0).Workflow().ID+"/resume", nil).Code)
}

func TestAResultOutlivesTheDeletionOfItsChild(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, cast{})
	planted := filepath.Join(i.Outputs(c), fmt.Sprintf("%x.txt", sha256.Sum256([]byte("ok"))))
	require.NoError(t, os.MkdirAll(filepath.Dir(planted), 0o700))
	require.NoError(t, os.WriteFile(planted, []byte("no"), 0o600))
	w := run(c, node("a"))
	c.Settle()
	require.NoError(t, os.Remove(planted))

	c.Call(http.MethodDelete, c.Child(0).Path(""), nil, nil)
	c.Call(http.MethodPost, "/workflows/"+w.ID+"/resume", nil, nil)

	assert.Contains(t, c.Delivered()[1].Text, ">\nok\n<")
}

func TestAddingAndResumingStopAtTheSameLimits(t *testing.T) {
	t.Parallel()
	var id atomic.Value
	add := func(name string) scripted.Script {
		return func(r scripted.Request) scripted.Response {
			return steps(call("WorkflowAddNodes", args{"workflowId": id.Load(), "nodes": []sdk.Node{node(name, "gate")}}), text("noted"))(r)
		}
	}
	_, _, c := start(t, cast{"fits": add("fits"), "over": add("over")})
	unchanged := func(*sdk.Node) {}
	c.Call(http.MethodPost, c.Path("/workflows"), waiting(127, unchanged), nil)
	id.Store(c.Workflow().ID)
	path := "/workflows/" + c.Workflow().ID
	assert.False(t, c.Say("@fits")[2].IsError)
	assert.Contains(t, c.Say("@over")[6].Text, "129 nodes")

	c.Call(http.MethodPost, path+"/stop", nil, nil)
	titled := waiting(1, unchanged)
	titled.Title = strings.Repeat("é", 121)
	assert.Contains(t, c.Refused(http.MethodPost, c.Path("/workflows"), titled).Detail, "more than 120")
	titled.Title = strings.Repeat("é", 120)
	var last contract.Workflow
	for range 16 {
		c.Call(http.MethodPost, c.Path("/workflows"), titled, &last)
	}
	assert.Contains(t, c.Refused(http.MethodPost, path+"/resume", nil).Detail, "16 workflows")
	c.Call(http.MethodPost, "/workflows/"+last.ID+"/stop", nil, nil)
	c.Call(http.MethodPost, path+"/resume", nil, nil)
}

func TestAFileIsRefusedJustPastItsLimit(t *testing.T) {
	t.Parallel()
	file := "- {id: a, task: t}\n#"
	file += strings.Repeat("x", 3<<20-len(file))
	_, err := workflow.Parse([]byte(file))
	require.NoError(t, err)
	_, err = workflow.Parse([]byte(file + "x"))
	assert.ErrorContains(t, err, "3 MiB")
}
