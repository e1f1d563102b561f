package turn_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestAWriteThatCannotCommitStopsDispatchAndIsReportedOnce(t *testing.T) {
	t.Parallel()
	i, model := start(t, scripted.InOrder(scripted.Call("Bash", args{"command": "touch made"}), scripted.Text("mended")))
	database := pgtest.Connect(t, i.DatabaseURL)
	_, err := database.Exec(i.Context, "ALTER TABLE entries ADD CONSTRAINT broken CHECK (kind <> 'reply')")
	require.NoError(t, err)
	c := i.Converse(yolo)
	stream := c.Follow(c.Path("/events"), "")

	c.Send("go")

	var end contract.TurnEnd
	stream.Until(&end, contract.EventTurn)
	assert.Equal(t, "storage_failure", end.Code)
	c.Await("failed")
	assert.NoFileExists(t, c.Dir+"/made")
	assert.Len(t, model.Requests(), 1)
	assert.Len(t, c.Messages(), 2)

	_, err = database.Exec(i.Context, "ALTER TABLE entries DROP CONSTRAINT broken")
	require.NoError(t, err)
	assert.Equal(t, "mended", c.Say("again")[3].Text)
}

func TestInputThatCannotBeJournaledStaysQueued(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Always(scripted.Text("ok")))
	database := pgtest.Connect(t, i.DatabaseURL)
	_, err := database.Exec(i.Context, "ALTER TABLE entries ADD CONSTRAINT broken CHECK (false)")
	require.NoError(t, err)
	c := i.Converse(yolo)
	c.Send("first")
	assert.Len(t, c.Await("failed").Queued, 1)

	_, err = database.Exec(i.Context, "ALTER TABLE entries DROP CONSTRAINT broken")
	require.NoError(t, err)
	assert.Equal(t, []string{"user: first", "user: second", "assistant: ok"}, outline(c.Say("second")))
}

func TestAFailedAttemptIsBilledOnceAndRunsNoCall(t *testing.T) {
	t.Parallel()
	broken := scripted.Call("Bash", args{"command": "touch made"})
	broken.Text, broken.Cut, broken.Usage = "half", true, &journal.Usage{Input: 100}
	whole := scripted.Response{Text: "whole", Usage: &journal.Usage{Input: 10, CacheRead: 90, Output: 4}}
	i, _ := start(t, scripted.InOrder(broken, scripted.Response{Status: 429, RetryAfter: "0"}, whole))
	i.Set(args{"retry": args{"baseDelayMs": 1}})
	c := i.Converse(yolo)
	stream := c.Follow(c.Path("/events"), "")

	assert.Equal(t, []string{"user: go", "assistant: whole"}, outline(c.Say("go")))

	assert.NoFileExists(t, c.Dir+"/made")
	var retry contract.Retry
	stream.Until(&retry, contract.EventRetry)
	assert.Contains(t, retry.Reason, "attempt 1 of 6")
	used := c.Await("idle").Conversation.Usage
	assert.Equal(t, []int64{2, 110, 90}, []int64{used.Requests, used.Input, used.CacheRead})
	assert.Equal(t, used.Input+5*used.Output, *used.Cost)

	var ledgers []int64
	require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context, `SELECT ARRAY[
		(SELECT sum(cost) FROM usage_receipts), (SELECT sum(cost) FROM usage_by_provider), (SELECT sum(cost) FROM usage_by_origin),
		(SELECT sum(turns) FROM usage_by_origin)]::bigint[]`).Scan(&ledgers))
	assert.Equal(t, []int64{*used.Cost, *used.Cost, *used.Cost, 1}, ledgers)
}

func TestATurnWhoseProviderIsGoneSaysSo(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Sequence(scripted.Call("Bash", args{"command": "touch made"})))
	c := i.Converse(asking)
	c.Send("go")
	wait := c.Await("waiting").Waits[0]
	i.Call(http.MethodDelete, "/providers/anthropic", nil, nil)
	c.Answer(wait.ID, contract.WaitAnswer{Decision: "once"})
	assert.Contains(t, c.Await("failed").Conversation.Failure, "elowen provider add")
}
