package turn_test

import (
	"context"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

var asking = contract.NewConversation{}

func TestAnApprovalDecidesWhetherACallRuns(t *testing.T) {
	t.Parallel()
	touch := scripted.Call("Bash", args{"command": "touch made"})
	i, _ := start(t, scripted.Sequence(touch, touch, touch, touch, scripted.Text("done")))
	c := i.Converse(asking)
	c.Send("go")

	wait := c.Await("waiting").Waits[0]
	assert.Equal(t, []string{"approval", "Bash", "touch made"}, []string{wait.Kind, wait.Tool, wait.Command})
	c.Answer(wait.ID, contract.WaitAnswer{Decision: "deny", Reason: "not yet"})
	wait = c.Await("waiting").Waits[0]
	assert.NoFileExists(t, c.Dir+"/made")

	c.Answer(wait.ID, contract.WaitAnswer{Decision: "once"})
	wait = c.Await("waiting").Waits[0]
	assert.FileExists(t, c.Dir+"/made")

	c.Answer(wait.ID, contract.WaitAnswer{Decision: "always"})
	c.Await("idle")
	got := results(c.Messages())
	require.Len(t, got, 4)
	assert.Equal(t, "Denied by the person. Reason: not yet", got[0].Text)
	var saved contract.List[contract.Rule]
	i.Call(http.MethodGet, "/rules", nil, &saved)
	require.Len(t, saved.Items, 1)
	assert.Equal(t, wait.Always[0].Command, saved.Items[0].Command)
	assert.NotEmpty(t, saved.Items[0].ProjectID)

	var answeredByAdmin int
	require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context, "SELECT count(*) FROM waits WHERE answered_by = 1").Scan(&answeredByAdmin))
	assert.Equal(t, 3, answeredByAdmin)
}

func TestOfRacingAnswersOneWins(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Sequence(scripted.Call("Bash", args{"command": "echo line >> file"}), scripted.Text("done")))
	c := i.Converse(asking)
	c.Send("go")
	wait := c.Await("waiting").Waits[0]
	var racers sync.WaitGroup
	var won atomic.Int32
	for range 10 {
		racers.Go(func() {
			if i.Client.Call(i.Context, http.MethodPost, "/waits/"+wait.ID+"/answer", contract.WaitAnswer{Decision: "once"}, nil) == nil {
				won.Add(1)
			}
		})
	}
	racers.Wait()
	c.Await("idle")
	assert.EqualValues(t, 1, won.Load())
	content, err := os.ReadFile(c.Dir + "/file")
	require.NoError(t, err)
	assert.Equal(t, "line\n", string(content))
}

func TestADenialHoldsWhateverComesToAllowTheCall(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Sequence(scripted.Call("Bash", args{"command": "touch made"}), scripted.Text("done")))

	byPerson := i.Converse(asking)
	byPerson.Send("go")
	wait := byPerson.Await("waiting").Waits[0]
	i.Call(http.MethodPatch, byPerson.Path(""), contract.ConversationChange{Yolo: new(true)}, nil)
	byPerson.Answer(wait.ID, contract.WaitAnswer{Decision: "deny"})
	byPerson.Await("idle")

	byRule := i.Converse(asking)
	byRule.Send("go")
	wait = byRule.Await("waiting").Waits[0]
	i.Call(http.MethodPost, "/rules", contract.Rule{Tool: "Bash", Command: "touch *", Action: "deny"}, nil)
	byRule.Answer(wait.ID, contract.WaitAnswer{Decision: "once"})
	byRule.Await("idle")

	assert.Contains(t, results(i.Converse(yolo).Say("go"))[0].Text, "Denied")
	assert.NoFileExists(t, byRule.Dir+"/made")
}

func TestReadsAndInspectionNeedNoApprovalNorEditsWithTheSwitch(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Sequence(scripted.Calls(
		scripted.Call("Write", args{"file_path": "a", "content": "text"}), scripted.Call("Read", args{"file_path": "a"}),
		scripted.Call("Bash", args{"command": "grep -r text . | wc -l"}), scripted.Call("Bash", args{"command": "cat ../client.json"}),
	)))
	c := i.Converse(contract.NewConversation{AcceptEdits: true})
	c.Send("go")
	assert.Equal(t, "cat ../client.json", c.Await("waiting").Waits[0].Command)
	assert.Len(t, results(c.Messages()), 3)
}

func TestInputWaitsBehindAnOpenWait(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Sequence(scripted.Call("Bash", args{"command": "echo ran > f; cat f"}), scripted.Text("done")))
	c := i.Converse(asking)
	c.Send("go")
	c.Await("waiting")
	c.Send("meanwhile")
	state := c.Await("waiting")
	require.Len(t, state.Queued, 1)
	c.Answer(state.Waits[0].ID, contract.WaitAnswer{Decision: "once"})
	c.Await("idle")
	assert.Equal(t, []string{"user: meanwhile", "assistant: done"}, outline(c.Messages())[3:])
}

func TestAQuestionTakesOnlyAnAnswerThatFitsIt(t *testing.T) {
	t.Parallel()
	question := sdk.Question{Question: "Which?", Options: []sdk.Option{{Label: "red"}, {Label: "blue"}}}
	ask := scripted.Call("AskUserQuestion", args{"questions": []sdk.Question{question}})
	i, _ := start(t, scripted.Sequence(ask, ask, scripted.Text("done")))
	c := i.Converse(yolo)
	c.Send("go")
	wait := c.Await("waiting").Waits[0]
	assert.Equal(t, []sdk.Question{question}, wait.Questions)

	for _, wrong := range []contract.WaitAnswer{
		{Decision: "once"}, {}, {Answers: []sdk.Answer{{Selected: []string{"green"}}}}, {Answers: []sdk.Answer{{Selected: []string{"red", "blue"}}}},
	} {
		assert.Equal(t, "invalid_answer", c.Refused(http.MethodPost, "/waits/"+wait.ID+"/answer", wrong).Code)
	}
	c.Answer(wait.ID, contract.WaitAnswer{Answers: []sdk.Answer{{Selected: []string{"blue"}, Text: "null"}}})
	c.Answer(c.Await("waiting").Waits[0].ID, contract.WaitAnswer{Decision: "deny"})
	c.Await("idle")

	got := results(c.Messages())
	assert.Contains(t, got[0].Text, "blue")
	assert.Contains(t, got[0].Text, "null")
	assert.Contains(t, got[1].Text, "declined")
}

func TestTheGateReadsGrantsAtEachCall(t *testing.T) {
	t.Parallel()
	var revoke func() error
	var runs atomic.Int32
	once := tool(sdk.Spec{Name: "Once"}, func(context.Context, string) (sdk.Result, error) {
		runs.Add(1)
		return sdk.Result{Text: "ran"}, revoke()
	})
	i, model := start(t, scripted.Sequence(scripted.Calls(scripted.Call("Once", nil), scripted.Call("Once", nil)), scripted.Text("done"), scripted.Text("done")), once)
	database := pgtest.Connect(t, i.DatabaseURL)
	revoke = func() error {
		_, err := database.Exec(i.Context, "UPDATE accounts SET tools = '{Read}'")
		return err
	}
	c := i.Converse(yolo)

	got := results(c.Say("go"))

	assert.EqualValues(t, 1, runs.Load())
	assert.Contains(t, got[1].Text, "no tool named")
	c.Say("again")
	assert.Equal(t, []string{"Read", "ToolSearch"}, model.Requests()[2].ToolNames())
}
