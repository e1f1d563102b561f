package turn_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

var planning = contract.NewConversation{Mode: contract.ModePlan, Yolo: true}

func planPath(r scripted.Request) string {
	return regexp.MustCompile(`/\S+/plan\.md`).FindString(strings.Join(r.System, "\n"))
}

// withPlanPath is a sequence in whose calls PLAN stands for the path that the model was told.
func withPlanPath(responses ...scripted.Response) scripted.Script {
	sequence := scripted.Sequence(responses...)
	return func(r scripted.Request) scripted.Response {
		response := sequence(r)
		calls := response.Calls
		response.Calls = nil
		for _, call := range calls {
			call.Arguments = strings.ReplaceAll(call.Arguments, "PLAN", planPath(r))
			response.Calls = append(response.Calls, call)
		}
		return response
	}
}

func lastRequest(model *scripted.Server) scripted.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func requireFile(t *testing.T, path, content string) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, content, string(data))
}

func TestAPlanIsWrittenRejectedEditedAndCarriedOutOnEveryTarget(t *testing.T) {
	t.Parallel()
	for name, projectOf := range map[string]func(*instance.Instance) string{
		"host": func(*instance.Instance) string { return "" },
		"sandbox": func(i *instance.Instance) string {
			var made contract.Project
			i.Call(http.MethodPost, "/projects", args{"name": "box", "kind": "managed"}, &made)
			return made.ID
		},
		"computer": func(i *instance.Instance) string { return i.Pair(i.Session, "laptop").ID },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i, model := start(t, withPlanPath(
				scripted.Calls(
					scripted.Call("Write", args{"file_path": "early", "content": "x"}), scripted.Call("Bash", args{"command": "touch early"}),
					scripted.Call("Write", args{"file_path": "PLAN.bak", "content": "x"}), scripted.Call("ExitPlanMode", nil),
					scripted.Call("Write", args{"file_path": "PLAN", "content": "1. Guess.\n"}), scripted.Call("ExitPlanMode", nil),
				),
				scripted.Calls(scripted.Call("Edit", args{"file_path": "PLAN", "old_string": "Guess", "new_string": "Measure"}), scripted.Call("ExitPlanMode", nil)),
				scripted.Calls(
					scripted.Call("Write", args{"file_path": "built", "content": "x"}), scripted.Call("Bash", args{"command": "ls"}),
					scripted.Call("Read", args{"file_path": "PLAN"}),
				),
				scripted.Text("Built."),
			))
			options := planning
			options.ProjectID = projectOf(i)
			c := i.Converse(options)
			c.Send("Plan it")

			first := c.AwaitWait()
			require.Equal(t, [2]string{"plan", "1. Guess.\n"}, [2]string{first.Kind, first.Plan})
			assert.Equal(t, "invalid_answer", i.Refused(http.MethodPost, "/waits/"+first.ID+"/answer", args{"decision": "always"}).Code)
			c.Answer(first.ID, contract.WaitAnswer{Decision: "deny", Reason: "No guessing."})
			second := c.AwaitWait()
			require.Equal(t, "1. Measure.\n", second.Plan)
			requireFile(t, planPath(lastRequest(model)), "1. Measure.\n")
			c.Answer(second.ID, contract.WaitAnswer{Decision: "approve", Plan: "1. Measure twice.\n"})

			assert.Equal(t, contract.ModeBuild, c.Await("idle").Conversation.Mode)
			got := results(c.Messages())
			for n, want := range []string{
				"the one file that you can write", "read-only", "the one file that you can write", "the plan is empty", "Created", "No guessing.",
				"Edited", "Measure twice", "Created built", "built", "Measure twice",
			} {
				assert.Contains(t, got[n].Text, want, "result %d", n)
			}
			assert.NotContains(t, got[9].Text, "early")
			requests := model.Requests()
			requireEachExtends(t, requests[:2])
			requireEachExtends(t, requests[2:])
			assert.Contains(t, requests[0].ToolNames(), "ExitPlanMode")
			assert.NotContains(t, requests[0].ToolNames(), "KillProcess")
			assert.NotContains(t, requests[2].ToolNames(), "ExitPlanMode")
			requireFile(t, planPath(requests[2]), "1. Measure twice.\n")
		})
	}
}

func TestAPlanFollowsItsConversationAndDoesNotOutliveAClear(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, func(r scripted.Request) scripted.Response {
		switch said := r.Last().Text; {
		case strings.HasSuffix(said, "write"):
			return scripted.Call("Write", args{"file_path": planPath(r), "content": "The plan."})
		case strings.HasSuffix(said, "read"):
			return scripted.Call("Read", args{"file_path": planPath(r)})
		}
		return scripted.Text("ok")
	})
	read := func(c *instance.Conversation) string {
		got := results(c.Say("read"))
		return got[len(got)-1].Text
	}
	c := i.Converse(planning)
	c.Say("write")
	home, onServer := c.Await("idle").Conversation.ProjectID, planPath(lastRequest(model))
	i.Stop()
	i.StartInProcess()
	laptop := i.Pair(i.Session, "laptop")

	i.Call(http.MethodPatch, c.Path(""), args{"projectId": laptop.ID}, nil)
	assert.NoFileExists(t, onServer)
	assert.Contains(t, read(c), "The plan.")
	onLaptop := planPath(lastRequest(model))
	assert.True(t, strings.HasPrefix(onLaptop, filepath.Join(laptop.Home, ".elowen")), onLaptop)
	requireFile(t, onLaptop, "The plan.")

	laptop.Cut()
	i.Call(http.MethodPost, "/commands", contract.CommandLine{ConversationID: c.ID, Line: "/clear"}, nil)
	laptop.Restore()
	assert.NotContains(t, read(c), "The plan.")

	laptop.Cut()
	c.Send("queued before the move")
	c.Await("waiting")
	i.Call(http.MethodPatch, c.Path(""), args{"projectId": home}, nil)
	c.Await("idle")
	assert.Equal(t, onServer, planPath(lastRequest(model)))
}

func TestPlanModeHoldsFromTheNextCallAndNeedsNoGrant(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	late := scripted.Call("Bash", args{"command": "touch late"})
	late.Hold = hold
	i, model := start(t, scripted.Sequence(late, scripted.Call("ExitPlanMode", args{"plan": "Touch it."}), scripted.Text("ok")))
	i.Call(http.MethodPatch, "/users/1", args{"tools": []string{"Bash"}, "plugins": []string{"terminal"}}, nil)
	c := i.Converse(yolo)
	c.Send("go")
	_, err := model.Await(i.Context, 1)
	require.NoError(t, err)
	i.Call(http.MethodPost, "/commands", contract.CommandLine{ConversationID: c.ID, Line: "/plan"}, nil)
	close(hold)

	wait := c.AwaitWait()
	assert.NoFileExists(t, filepath.Join(c.Dir, "late"))
	i.Stop()
	i.StartInProcess()
	c.Answer(wait.ID, contract.WaitAnswer{Decision: "approve"})
	assert.Equal(t, contract.ModeBuild, c.Await("idle").Conversation.Mode)
	requireFile(t, planPath(lastRequest(model)), "Touch it.")
}
