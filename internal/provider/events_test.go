package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestFramingDoesNotChangeTheReply(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		stream := ownStream(t, api)
		want, err := decode(t, api, stream)
		require.NoError(t, err)
		for name, changed := range map[string]string{
			"comments":        strings.ReplaceAll(stream, "data:", ": keep-alive\nid: 1\nretry: 5\ndata:"),
			"empty frames":    strings.ReplaceAll(stream, "\n\n", "\n\ndata:\n\n\n\ndata: \n\ndata: {}\n\n"),
			"CRLF":            strings.ReplaceAll(stream, "\n", "\r\n"),
			"BOM":             "\uFEFF" + stream,
			"no space":        strings.ReplaceAll(stream, "data: ", "data:"),
			"several lines":   strings.ReplaceAll(stream, "data: {", "data: {\ndata: "),
			"no blank lines":  strings.ReplaceAll(stream, "\n\n", "\n"),
			"no last newline": strings.TrimSpace(stream),
		} {
			got, err := decode(t, api, changed)
			require.NoError(t, err, name)
			if api == google {
				got.Blocks[2].Call.ID = want.Blocks[2].Call.ID // minted
			}
			assert.Equal(t, want, got, name)
		}
	})
}

func TestFrameOfSeveralMegabytes(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("0123456789", 300_000)
	eachAPI(t, func(t *testing.T, api provider.API) {
		c := conversation{scripted.Start(t, scripted.Always(scripted.Text(long))), []provider.Message{user("Hello")}}
		assert.True(t, long == textOf(c.step(t, api, promptFor(api)), journal.BlockText))
	})
}

func TestEndlessFrameIsRefused(t *testing.T) {
	t.Parallel()
	_, err := decode(t, chat, "data: "+strings.Repeat("x", 64<<20))
	assert.ErrorContains(t, err, "limit of 64 MiB")
	assert.False(t, failureOf(t, err).Retryable())
}

func TestStreamThatEndsEarlyIsRetriedWithoutItsCall(t *testing.T) {
	t.Parallel()
	finish := map[provider.API]string{anthropic: `"stop_reason"`, chat: `"finish_reason":"tool_calls"`, responses: `"response.completed"`, google: `"finishReason"`}
	eachAPI(t, func(t *testing.T, api provider.API) {
		stream := ownStream(t, api)
		for end := range strings.Index(stream, finish[api]) {
			reply, err := decode(t, api, stream[:end])
			require.Equal(t, provider.KindTransient, failureOf(t, err).Kind, "after %q", stream[:end])
			require.Empty(t, callsOf(reply))
		}
		_, err := decode(t, api, "data: [DONE]\n\n")
		assert.ErrorContains(t, err, "no finish reason")

		server := scripted.Start(t, scripted.Always(scripted.Response{Text: "so far", Calls: scripted.Call("read", nil).Calls, Cut: true}))
		reply, err := ask(t, api, provider.Endpoint{BaseURL: server.URL(api)}, promptFor(api))
		assert.Equal(t, provider.KindTransient, failureOf(t, err).Kind)
		assert.Equal(t, []journal.Block{text("so far")}, reply.Blocks)
		assert.Equal(t, api == anthropic, reply.Usage.Input > 0, "only usage that was reported counts")
	})
}

func TestErrorInsideAStreamIsClassifiedLikeTheHTTPError(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		for status, kind := range map[int]provider.ErrorKind{
			400: provider.KindInvalid, 401: provider.KindAuth, 402: provider.KindQuota, 408: provider.KindTransient,
			429: provider.KindRateLimit, 500: provider.KindTransient, 529: provider.KindTransient,
		} {
			for _, midStream := range []bool{false, true} {
				response := scripted.Response{Status: status, Message: "the cause", MidStream: midStream, Calls: scripted.Call("read", nil).Calls}
				server := scripted.Start(t, scripted.Always(response))
				reply, err := ask(t, api, provider.Endpoint{BaseURL: server.URL(api)}, promptFor(api))
				assert.Equal(t, kind, failureOf(t, err).Kind, "%d, inside the stream: %t", status, midStream)
				assert.ErrorContains(t, err, "the cause")
				assert.Empty(t, callsOf(reply))
			}
		}
	})
}

func TestOtherShapesOfFailureInA200(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		api    provider.API
		stream string
		kind   provider.ErrorKind
		says   string
	}{
		{google, sse(`{"candidates":[]}`) + "{\n \"error\": {\"code\": 429, \"message\": \"slow down\"}\n}", provider.KindRateLimit, "slow down"},
		{google, sse(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`), provider.KindTransient, "MALFORMED_FUNCTION_CALL"},
		{chat, `error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\n", provider.KindOverflow, "context size"},
		{chat, sse(`{"choices":[{"error":{"code":502,"message":"upstream"},"finish_reason":"error"}]}`), provider.KindTransient, "upstream"},
		{chat, sse(`{"choices":[{"finish_reason":"error"}]}`), provider.KindTransient, "gave up"},
		{chat, sse(`{"error":"model runner has stopped"}`), provider.KindTransient, "runner"},
		{chat, sse(`{"choices":[{`), provider.KindTransient, "cannot be read"},
		{chat, `{"choices":[{"message":{"content":"whole"}}]}`, provider.KindInvalid, "not an event stream"},
		{responses, sse(`{"type":"error","code":"context_length_exceeded","message":"too much"}`), provider.KindOverflow, "too much"},
		{responses, sse(`{"type":"response.failed"}`), provider.KindTransient, "gave up"},
	} {
		_, err := ask(t, c.api, answering(t, http.StatusOK, c.stream), promptFor(c.api))
		assert.Equal(t, c.kind, failureOf(t, err).Kind, c.stream)
		assert.ErrorContains(t, err, c.says)
	}
}

func TestUsageOfCompatibleServices(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]journal.Usage{
		`"total_tokens":120,"prompt_cache_hit_tokens":60`:                                                   {Input: 40, CacheRead: 60, Output: 20},
		`"total_tokens":125,"completion_tokens_details":{"reasoning_tokens":5},"cost_in_usd_ticks":1487000`: {Input: 100, Output: 25, Reasoning: 5, Cost: new(int64(149))},
		`"total_tokens":120,"completion_tokens_details":{"reasoning_tokens":61},"cost":0`:                   {Input: 100, Output: 81, Reasoning: 61, Cost: new(int64(0))},
		`"cost":0.001,"is_byok":true,"cost_details":{"upstream_inference_cost":0.02}`:                       {Input: 100, Output: 20, Cost: new(int64(21_000))},
		`"cost":{"total_cost":1},"prompt_tokens_details":null,"cache_creation_input_tokens":30`:             {Input: 70, CacheWrite: 30, Output: 20},
	} {
		reply, err := decode(t, chat, finished(chat)+sse(`{"usage":{"prompt_tokens":100,"completion_tokens":20,`+fields+`}}`))
		require.NoError(t, err)
		assert.Equal(t, want, reply.Usage, fields)
	}
}

func TestReasoningGoesBackInTheFieldThatItCameIn(t *testing.T) {
	t.Parallel()
	prompt := promptFor(chat)
	for _, field := range []string{`"reasoning_content":""`, `"reasoning_content":"hm"`, `"reasoning":"hm"`} {
		reply, err := decode(t, chat, finished(chat, `{"choices":[{"delta":{"content":"Hi"}}]}`, `{"choices":[{"delta":{`+field+`}}]}`))
		require.NoError(t, err)
		body := transcriptOf(t, chat, prompt, assistant(prompt.Model.Ref(), reply.Blocks...)).Body()
		assert.Contains(t, wire(t, body), `{"role":"assistant","content":"Hi",`+field+`}`)
	}
}
