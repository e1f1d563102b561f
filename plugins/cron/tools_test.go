package cron_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func order(tool string, arguments object) string {
	encoded, _ := json.Marshal(arguments)
	return "Call " + tool + " " + string(encoded)
}

// obedient makes the call that an order names.
func obedient(r scripted.Request) scripted.Response {
	if found := regexp.MustCompile(`Call (\w+) (\{.*\})`).FindStringSubmatch(r.Last().Text); found != nil {
		return scripted.RawCall(found[1], found[2])
	}
	return scripted.Text("ok")
}

func call(c *instance.Conversation, tool string, arguments object) (result string) {
	for _, message := range c.Say(order(tool, arguments)) {
		if message.Role == "tool" {
			result = message.Text
		}
	}
	return result
}

func TestAModelGivesAJobNoMoreThanItHas(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	s := i.Session
	i.UseModel(provider.Anthropic, obedient)
	allowSeconds(s)
	for _, tool := range []string{"CronAdd", "CronRemove", "ScheduleWakeup"} {
		s.Call(http.MethodPost, "/rules", contract.Rule{Tool: tool, Action: "allow"}, nil)
	}
	write := order("Write", object{"file_path": "made.txt", "content": "x"})
	want := func(prompt string, yolo bool) object {
		return object{"name": "job", "schedule": "daily 07:30", "prompt": prompt, "yolo": yolo}
	}
	// tried adds a job by a conversation's model, runs it, and returns its call's result.
	tried := func(c *instance.Conversation, prompt string, yolo bool) string {
		require.Contains(t, call(c, "CronAdd", want(prompt, yolo)), "next due")
		j := list[job](s, jobsPath)[0]
		var own contract.Conversation
		s.Call(http.MethodGet, "/conversations/"+j.ConversationID, nil, &own)
		assert.Equal(t, c.Dir, own.WorkDir)
		s.Call(http.MethodPost, j.path()+"/runs", nil, nil)
		j.await(s, "done")
		assert.Contains(t, call(c, "CronList", object{}), j.ID)
		assert.Contains(t, call(c, "CronRemove", object{"id": j.ID}), "Removed")
		return j.messages(s, "tool")[0].Text
	}

	asking, yolo := s.Converse(contract.NewConversation{}), s.Converse(contract.NewConversation{Yolo: true})
	assert.Contains(t, call(asking, "CronAdd", want(write, true)), "only the person can allow that")
	assert.Contains(t, call(yolo, "CronAdd", object{"name": "n", "schedule": "every 1h", "prompt": "p", "budget": 11}), "more than $10")
	planning := s.Converse(contract.NewConversation{Yolo: true})
	s.Call(http.MethodPatch, planning.Path(""), object{"mode": "plan"}, nil)
	assert.Regexp(t, "read-only|no tool named", call(planning, "CronAdd", want(write, false)))
	require.Empty(t, list[job](s, jobsPath))

	assert.Contains(t, tried(yolo, write, false), "nobody attends this turn")
	assert.NoFileExists(t, yolo.Dir+"/made.txt")
	tried(yolo, write, true)
	assert.FileExists(t, yolo.Dir+"/made.txt")
	assert.Contains(t, tried(yolo, order("CronAdd", want("Go.", true)), true), "only while the person is there")
	assert.Contains(t, tried(yolo, order("ScheduleWakeup", object{"after": "1h", "prompt": "Go."}), true), "cannot schedule a wake-up")

	assert.Contains(t, call(asking, "ScheduleWakeup", object{"after": "1s", "prompt": "Look at the build."}), "Scheduled")
	await(s, asking.Path("/messages"), func(m contract.Message) bool { return m.Role == "event" && m.Text == "Look at the build." })
	assert.Empty(t, list[job](s, jobsPath))
}

func TestCronAddThatIsRunAgainAfterACrashAddsOneJob(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	i.UseModel(provider.Anthropic, obedient)
	c := i.Converse(contract.NewConversation{Yolo: true})
	database := i.OpenStore().DB
	// The result's commit waits for a lock, by when the job has committed.
	_, err := database.Exec(t.Context(), `
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NEW; END';
		CREATE TRIGGER hold BEFORE INSERT ON entries FOR EACH ROW WHEN (NEW.kind = 'result') EXECUTE FUNCTION hold()`)
	require.NoError(t, err)
	i.KillAtLock(database, func() { c.Send(order("CronAdd", object{"name": "once", "schedule": "daily 07:30", "prompt": "Go."})) },
		`SELECT pg_advisory_xact_lock(7)`)
	i.Start()
	jobs := list[job](i.Session, jobsPath)
	require.Len(t, jobs, 1)
	result := await(i.Session, c.Path("/messages"), func(m contract.Message) bool { return m.Role == "tool" })
	assert.Contains(t, result.Text, "Added "+jobs[0].ID)
	assert.Len(t, list[job](i.Session, jobsPath), 1)
	assert.Len(t, list[contract.Conversation](i.Session, "/conversations"), 2)
}
