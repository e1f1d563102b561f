package api_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// committedUntil returns the events with ids, up to the first of a name.
func committedUntil(t *testing.T, stream *instance.Stream, last string) []client.Event {
	t.Helper()
	committed := []client.Event{}
	for {
		event, err := stream.Next()
		require.NoError(t, err)
		stored := slices.Contains([]string{contract.EventSnapshot, contract.EventMessage, contract.EventTurn}, event.Name)
		if assert.Equal(t, stored, event.ID != "", event.Name); stored {
			committed = append(committed, event)
		}
		if event.Name == last {
			return committed
		}
	}
}

func TestResumingFromAnyIDHasNoGapOrRepeat(t *testing.T) {
	t.Parallel()
	_, _, c := start(t, scripted.Sequence(scripted.Calls(bash("echo one"), bash("echo two")), scripted.Text("line\n\nid: 99\n\n"), scripted.Fail(400, "no")))
	stream := c.Follow(c.Path("/events"), "")
	assert.Equal(t, "0", stream.Until(nil, contract.EventSnapshot).ID)
	var live []client.Event
	for _, text := range []string{"succeed", "fail"} {
		c.Send(text)
		live = append(live, committedUntil(t, stream, contract.EventTurn)...)
	}
	require.Len(t, live, 8)
	number := func(event client.Event) int { return decode[int](t, []byte(event.ID)) }

	for after := 0; after <= number(live[7]); after++ {
		want := slices.DeleteFunc(slices.Clone(live), func(event client.Event) bool { return number(event) <= after })
		resumed := c.Follow(c.Path("/events"), strconv.Itoa(after))
		assert.Equal(t, want, committedUntil(t, resumed, contract.EventState), "after %d", after)
		resumed.Close()
	}
	for _, unknown := range []string{"", "999", "-1", "x"} {
		first, err := c.Follow(c.Path("/events"), unknown).Next()
		require.NoError(t, err)
		require.Equal(t, []string{contract.EventSnapshot, live[7].ID}, []string{first.Name, first.ID})
		assert.Equal(t, c.Messages(), decode[contract.Snapshot](t, first.Data).Messages)
	}
}

func TestReconnectingThroughoutATurnMissesNothing(t *testing.T) {
	t.Parallel()
	look := scripted.Call("ListDir", nil)
	_, _, c := start(t, scripted.Sequence(append(slices.Repeat([]scripted.Response{look}, 4), scripted.Text("done"))...))
	c.Send("go")
	var seen []contract.Message
	for event := (client.Event{ID: "0"}); event.Name != contract.EventTurn; {
		stream := c.Follow(c.Path("/events"), event.ID)
		if event = stream.Until(nil, contract.EventMessage, contract.EventTurn); event.Name == contract.EventMessage {
			seen = append(seen, decode[contract.Message](t, event.Data))
		}
		stream.Close()
	}
	assert.Equal(t, c.Messages(), seen)
}

func TestALateClientGetsTheTextSoFarAndARetryReplacesIt(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	i, _, c := start(t, scripted.InOrder(scripted.Response{Reasoning: "hm", Text: "so far", Hold: hold, Cut: true}, scripted.Text("anew")))
	i.Set(object{"retry": object{"baseDelayMs": 1}})
	early := c.Follow(c.Path("/events"), "")
	c.Send("go")
	var delta, first, second contract.Draft
	for delta.Text == "" {
		early.Until(&delta, contract.EventDelta)
	}

	late := c.Follow(c.Path("/events"), "")
	late.Until(&first, contract.EventDraft)
	assert.Equal(t, contract.Draft{Attempt: delta.Attempt, Text: "so far", Reasoning: "hm"}, first)
	close(hold)
	late.Until(nil, contract.EventRetry)
	late.Until(&second, contract.EventDraft)
	assert.NotEqual(t, first.Attempt, second.Attempt)
	assert.Empty(t, second.Text)
	assert.Equal(t, contract.Draft{Attempt: second.Attempt, Text: "anew"}, decode[contract.Draft](t, late.Until(nil, contract.EventDelta).Data))
	var message contract.Message
	late.Until(&message, contract.EventMessage)
	assert.Equal(t, "anew", message.Text)
}

func TestAClientThatStopsReadingHoldsNoTurn(t *testing.T) {
	t.Parallel()
	// JSON takes six bytes for each of these, so the stream outgrows any socket's buffers.
	flood := scripted.Response{More: slices.Repeat([]string{strings.Repeat("<", 16<<10)}, 64)}
	_, _, c := start(t, scripted.Sequence(flood))
	account := c.Follow("/events", "")
	stalled := begin(c.Session, "GET "+c.Path("/events"), "Accept: text/event-stream")
	require.NoError(t, stalled.SetReadBuffer(1))
	_, err := stalled.Read(make([]byte, 1))
	require.NoError(t, err)
	c.Send("go")

	var now contract.Conversation
	for now.Status == "" || now.Status == "working" {
		account.Until(&now, contract.EventConversation)
	}
	assert.Equal(t, "idle", now.Status)
	assert.EqualValues(t, 1, now.Usage.Requests)
}

func TestTheAccountFeed(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	other := member(i)
	mine, theirs := i.Follow("/events", ""), other.Follow("/events", "")
	var before, after contract.Revision
	theirs.Until(&before, contract.EventRetryPolicy)

	c.Say("go")
	assert.JSONEq(t, "{}", string(mine.Until(nil, contract.EventUsage).Data))
	c.Call(http.MethodPatch, c.Path(""), object{"title": "Renamed"}, nil)
	for seen := (contract.Conversation{}); seen.Title != "Renamed"; {
		mine.Until(&seen, contract.EventConversation)
	}
	c.Call(http.MethodDelete, c.Path(""), nil, nil)
	var deleted contract.Ref
	mine.Until(&deleted, contract.EventDeleted)
	assert.Equal(t, c.ID, deleted.ID)

	i.Set(object{"retry": object{"maxAttempts": 2}})
	next := theirs.Until(&after, contract.EventRetryPolicy, contract.EventConversation, contract.EventUsage, contract.EventDeleted)
	assert.Equal(t, contract.EventRetryPolicy, next.Name, "another account sees nothing else")
	assert.Greater(t, after.Revision, before.Revision)
}
