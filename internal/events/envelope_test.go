package events_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/journal"
)

func TestEveryEventOfATurnTravels(t *testing.T) {
	t.Parallel()
	stored, payload, err := journal.Encode(&journal.Result{CallID: "call", Text: "<a> \x00"})
	require.NoError(t, err)
	sent := []events.Event{
		events.Committed{Entry: journal.Entry{Seq: 2, Parent: 1, At: time.Unix(1, 2000).UTC(), Payload: payload, JSON: stored}},
		events.Changed{ConversationID: "id"}, events.Draft{Attempt: "1.1", After: 2}, events.Delta{Attempt: "1.1", Text: "a", Reasoning: "b"},
		events.Retry{Model: "m", Reason: "busy", Wait: time.Second}, events.ToolOutput{CallID: "call", Text: "out"},
		events.Notice{Code: "code", Message: "text"}, events.UsageChanged{},
	}
	hub, topic := events.NewHub(), events.Conversation("id")
	early := hub.Subscribe(topic)
	for _, event := range sent {
		envelope, err := events.Wrap(topic, event)
		require.NoError(t, err)
		data, err := json.Marshal(envelope)
		require.NoError(t, err)
		var arrived events.Envelope
		require.NoError(t, json.Unmarshal(data, &arrived))
		require.NoError(t, arrived.Deliver(hub))
	}
	got, err := early.Take()
	require.NoError(t, err)
	assert.Equal(t, sent, got)

	require.NoError(t, events.Envelope{Topic: topic}.Deliver(hub))
	got, err = hub.Subscribe(topic).Take()
	require.NoError(t, err)
	assert.Empty(t, got, "the draft has ended")
}
