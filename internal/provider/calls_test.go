package provider_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// finished ends a list of events with the format's ordinary finish.
func finished(api provider.API, events ...string) string {
	return sse(append(events, map[provider.API]string{
		anthropic: `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		chat:      `{"choices":[{"delta":{},"finish_reason":"stop"}]}`,
		responses: `{"type":"response.completed","response":{}}`,
		google:    `{"candidates":[{"finishReason":"STOP"}]}`,
	}[api])...)
}

func chatCalls(deltas ...string) string {
	for i, delta := range deltas {
		deltas[i] = `{"choices":[{"delta":{"tool_calls":[` + delta + `]}}]}`
	}
	return finished(chat, deltas...)
}

func TestCallsAsTheyReallyArrive(t *testing.T) {
	t.Parallel()
	const (
		use   = `{"type":"content_block_start",`
		input = `{"type":"content_block_delta",`
		added = `{"type":"response.output_item.added",`
		done  = `{"type":"response.output_item.done",`
		args  = `{"type":"response.function_call_arguments.delta",`
	)
	parts := func(list string) string { return finished(google, `{"candidates":[{"content":{"parts":[`+list+`]}}]}`) }
	// A call is written as "id name arguments", with * for a minted id.
	two := []string{`a read {"n":1}`, `b read {"n":2}`}
	for _, c := range []struct {
		api          provider.API
		name, stream string
		want         []string
	}{
		{chat, "same index", chatCalls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\":1}"}}`, `{"index":0,"id":"b","function":{"name":"read","arguments":"{\"n\""}}`, `{"index":0,"function":{"arguments":":2}"}}`), two},
		{chat, "same index, interleaved", chatCalls(`{"index":0,"id":"a","function":{"name":"read"}}`, `{"index":0,"id":"b","function":{"name":"read"}}`, `{"index":0,"id":"a","function":{"arguments":"{\"n\":1}"}}`, `{"index":0,"id":"b","function":{"arguments":"{\"n\":2}"}}`), two},
		{chat, "no index", chatCalls(`{"id":"a","function":{"name":"read","arguments":"{\"n\""}}`, `{"function":{"arguments":":1}"}}`, `{"id":"b","function":{"name":"read","arguments":{"n":2}}}`), two},
		{chat, "interleaved by index", chatCalls(`{"index":1,"id":"a","function":{"name":"read"}},{"index":7,"id":"b","function":{"name":"read"}}`, `{"index":7,"function":{"arguments":"{\"n\":2}"}}`, `{"index":1,"function":{"arguments":"{\"n\":1}"}}`), two},
		{chat, "no index and no id", chatCalls(`{"function":{"name":"read","arguments":"{}"}},{"function":{"name":"read","arguments":"{}"}},{"function":{"name":"list"}},{"function":{"name":"ls"}}`), []string{"* read {}", "* read {}", "* list {}", "* ls {}"}},
		{chat, "one id twice", chatCalls(`{"index":0,"id":"a","function":{"name":"read"}},{"index":1,"id":"a","function":{"name":"list"}}`), []string{"a read {}", "* list {}"}},
		{chat, "late name", chatCalls(`{"index":0,"id":"a","function":{"arguments":""}}`, `{"index":0,"function":{"name":"read","arguments":null}}`), []string{"a read {}"}},
		{chat, "name in pieces", chatCalls(`{"index":0,"id":"a","function":{"name":"re"}}`, `{"index":0,"function":{"name":"ad"}}`), []string{"a read {}"}},
		{chat, "name in every delta", chatCalls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\""}}`, `{"index":0,"id":"a","function":{"name":"read","arguments":":1}"}}`, `{"index":0,"id":"","function":{"name":"read","arguments":""}}`), two[:1]},
		{chat, "a new id for each piece", chatCalls(`{"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\""}}`, `{"index":0,"id":"x","function":{"arguments":":1}"}}`), two[:1]},
		{chat, "stub", chatCalls(`{"index":0,"type":"function","id":"","function":{"name":"","arguments":""}}`), nil},
		{chat, "never named", chatCalls(`{"index":0,"function":{"arguments":"{\"n\":1}"}}`), []string{`* unnamed_tool {"n":1}`}},

		{anthropic, "same index", finished(anthropic, use+`"index":0,"content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}`, input+`"index":0,"delta":{"type":"input_json_delta","partial_json":"{\"n\":1}"}}`, use+`"index":0,"content_block":{"type":"tool_use","id":"b","name":"read","input":{"n":2}}}`), two},
		{anthropic, "no index, id or arguments", finished(anthropic, use+`"content_block":{"type":"tool_use","name":"read","input":{}}}`, use+`"content_block":{"type":"tool_use","name":"list"}}`), []string{"* read {}", "* list {}"}},
		{anthropic, "stub", finished(anthropic, use+`"index":0,"content_block":{"type":"tool_use","input":{}}}`), nil},

		{responses, "same index", finished(responses, added+`"output_index":0,"item":{"type":"function_call","id":"1","call_id":"a","name":"read"}}`, added+`"output_index":0,"item":{"type":"function_call","id":"2","call_id":"b","name":"read"}}`, args+`"output_index":0,"item_id":"1","delta":"{\"n\":1}"}`, args+`"output_index":0,"item_id":"2","delta":"{\"n\":2}"}`), two},
		{responses, "no index", finished(responses, done+`"item":{"type":"function_call","call_id":"a","name":"read","arguments":"{\"n\":1}"}}`, done+`"item":{"type":"function_call","call_id":"b","name":"read","arguments":"{\"n\":2}"}}`), two},
		{responses, "no id and a late name", finished(responses, added+`"output_index":0,"item":{"type":"function_call"}}`, done+`"output_index":0,"item":{"type":"function_call","name":"read","arguments":""}}`), []string{"* read {}"}},
		{responses, "only in the last event", sse(`{"type":"response.completed","response":{"output":[{"type":"function_call","call_id":"a","name":"read","arguments":"{\"n\":1}"}]}}`), two[:1]},
		{responses, "stub", finished(responses, done+`"output_index":0,"item":{"type":"function_call","id":"fc_1"}}`), nil},

		{google, "ids", parts(`{"functionCall":{"id":"a","name":"read","args":{"n": 1}}},{"functionCall":{"id":"b","name":"read","args":{"n":2}}}`), two},
		{google, "no id or arguments", parts(`{"functionCall":{"name":"read"}},{"functionCall":{"name":"read","args":null}}`), []string{"* read {}", "* read {}"}},
		{google, "stub", parts(`{"functionCall":{"args":{}}}`), nil},
	} {
		t.Run(string(c.api)+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			reply, err := decode(t, c.api, c.stream)
			require.NoError(t, err)
			var got []string
			for _, call := range callsOf(reply) {
				if strings.HasPrefix(call.ID, "call_") {
					call.ID = "*"
				}
				got = append(got, call.ID+" "+call.Name+" "+call.Arguments)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestOutputLimitCutsOnlyTheLastCall(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		for _, arguments := range []string{`{"path":"a`, ``, `{"path":"closed by the server"}`} {
			response := scripted.Calls(scripted.Call("read", nil), scripted.RawCall("read", arguments))
			response.Length = true
			c := conversation{scripted.Start(t, scripted.Always(response)), []provider.Message{user("Hello")}}
			reply := c.step(t, api, promptFor(api))
			assert.Equal(t, journal.FinishLength, reply.Finish)
			assert.False(t, callsOf(reply)[0].Cut)
			assert.True(t, callsOf(reply)[1].Cut)
		}
	})
}

func TestFilteredReplyKeepsTextAndNoCall(t *testing.T) {
	t.Parallel()
	filter := strings.NewReplacer(
		`"stop_reason":"tool_use"`, `"stop_reason":"refusal"`, `"finish_reason":"tool_calls"`, `"finish_reason":"content_filter"`,
		`"response.completed","response":{`, `"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"},`, `"STOP"`, `"SAFETY"`)
	eachAPI(t, func(t *testing.T, api provider.API) {
		reply, err := decode(t, api, filter.Replace(ownStream(t, api)))
		require.NoError(t, err)
		assert.Equal(t, journal.FinishFiltered, reply.Finish)
		assert.NotEmpty(t, textOf(reply, journal.BlockText))
		assert.Empty(t, callsOf(reply))
	})
}
