package scripted_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

const schema = `{"type":"object","properties":{}}`

// valid is a request with a tool, a call and its result. The tests break it.
func valid(api provider.API) string {
	return map[provider.API]string{
		provider.Anthropic: `{"model":"m","max_tokens":9,"stream":true,"system":"Rules","tools":[{"name":"offered","input_schema":` + schema + `}],"messages":[{"role":"user","content":"Hi"},` +
			`{"role":"assistant","content":[{"type":"tool_use","name":"read","input":{},"id":"c1"}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"ok"}]}]}`,
		provider.OpenAIChat: `{"model":"m","stream":true,"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"offered","parameters":` + schema + `}}],"messages":[{"role":"system","content":"Rules"},{"role":"user","content":"Hi"},` +
			`{"role":"assistant","tool_calls":[{"function":{"name":"read","arguments":"{}"},"id":"c1"}]},{"role":"tool","tool_call_id":"c1","content":"ok"}]}`,
		provider.OpenAIResponses: `{"model":"m","stream":true,"store":false,"instructions":"Rules","tools":[{"type":"function","strict":false,"name":"offered","parameters":` + schema + `}],"input":[{"role":"user","content":"Hi"},` +
			`{"type":"function_call","name":"read","arguments":"{}","call_id":"c1"},{"type":"function_call_output","call_id":"c1","output":"ok"}]}`,
		provider.Google: `{"systemInstruction":{"parts":[{"text":"Rules"}]},"tools":[{"functionDeclarations":[{"name":"offered","parametersJsonSchema":` + schema + `}]}],"contents":[{"role":"user","parts":[{"text":"Hi"}]},` +
			`{"role":"model","parts":[{"thoughtSignature":"skip_thought_signature_validator","functionCall":{"name":"read","args":{},"id":"c1"}}]},{"role":"user","parts":[{"functionResponse":{"name":"read","id":"c1","response":{"output":"ok"}}}]}]}`,
	}[api]
}

func allAPIs() []provider.API {
	return []provider.API{provider.Anthropic, provider.OpenAIChat, provider.OpenAIResponses, provider.Google}
}

func post(t *testing.T, server *scripted.Server, api provider.API, body string) (status int, answer string) {
	t.Helper()
	path := map[provider.API]string{
		provider.Anthropic: "/v1/messages", provider.OpenAIChat: "/chat/completions", provider.OpenAIResponses: "/responses",
		provider.Google: "/v1beta/models/m:streamGenerateContent?alt=sse",
	}[api]
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL(api)+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(data)
}

func TestReadsEveryFormatAlike(t *testing.T) {
	t.Parallel()
	server := scripted.Start(t, scripted.Sequence(scripted.Text("first"), scripted.Call("second", nil)))
	for i, api := range allAPIs() {
		_, answer := post(t, server, api, valid(api))
		_, again := post(t, server, api, valid(api))
		assert.Contains(t, answer, "second")
		assert.Equal(t, answer, again)

		requests, err := server.Await(t.Context(), 2*i+2)
		require.NoError(t, err)
		r := requests[2*i]
		assert.Equal(t, []any{api, "m", []string{"Rules"}, []string{"offered"}}, []any{r.API, r.Model, r.System, r.ToolNames()})
		assert.Equal(t, []scripted.Message{
			{Role: scripted.RoleUser, Text: "Hi"},
			{Role: scripted.RoleAssistant, Calls: []scripted.ToolCall{{ID: "c1", Name: "read", Arguments: "{}"}}},
			{Role: scripted.RoleTool, Results: []scripted.ToolResult{{CallID: "c1", Text: "ok"}}},
		}, r.Messages)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := server.Await(ended, 9)
	assert.ErrorContains(t, err, "8 of 9")
}

func TestRefusesWhatRealServicesRefuse(t *testing.T) {
	t.Parallel()
	const (
		callAndResult = `,\{("role":"assistant"|"type":"function_call"|"role":"model").*"ok"[]}]*?\}`
		lastItem      = `,\{"(role":"user","content":\[|role":"tool|type":"function_call_output|role":"user","parts":\[\{"function).*`
	)
	for _, c := range []struct {
		only                       provider.API
		pattern, replacement, says string
	}{
		{"", `"c1"\}`, `"c2"}`, "answers no open call"},
		{"", lastItem, `]}`, "must begin with the user's and end"},
		{"", `(` + callAndResult + `)\]\}$`, `$1$1]}`, "not unique"},
		{"", `"Hi"`, `""`, "empty"},
		{"", `"Hi"`, `" "`, "empty"},
		{"", `\{"role":"user","(content":"Hi"|parts":\[\{"text":"Hi"\}\])\},`, ``, "must begin with the user's"},
		{"", `"offered"`, `"bad name"`, "tool name"},
		{"", `"read"`, `"bad name"`, "tool name"},
		{"", `"c1"`, `""`, "call id"},
		{"", `"\{\}"|\{\},`, `"[]",`, "JSON"},
		{"", `,"properties":\{\}`, ``, "properties"},
		{"", `^\{`, `{"extra":1,`, "unknown field"},
		{provider.OpenAIChat, `\{"role":"tool"`, `{"role":"user","content":"wait"},$0`, "no result immediately after"},
		{provider.OpenAIChat, `\{"role":"assistant"`, `{"role":"assistant","content":"x"},$0`, "two assistant messages"},
		{provider.OpenAIChat, `"c1"`, `"` + strings.Repeat("c", 41) + `"`, "call id"},
		{provider.OpenAIChat, `"tool_calls"`, `"reasoning_content":"t","reasoning_details":[{"text":"t","signature":"x"}],$0`, "invalid signature"},
		{provider.Anthropic, `"c1"`, `"c.1"`, "call id"},
		{provider.Anthropic, `"Rules"`, `[` + strings.Repeat(`{"text":"t","cache_control":{"type":"ephemeral"}},`, 5) + `{"text":"t"}]`, "maximum of 4"},
		{provider.Anthropic, `\{"type":"tool_use"`, `{"type":"thinking","thinking":"t","signature":"x"},$0`, "invalid signature"},
		{provider.OpenAIResponses, `\{"type":"function_call",`, `{"type":"reasoning","summary":[{"text":"t"}],"encrypted_content":"x"},$0"id":"fc",`, "invalid signature"},
		{provider.Google, `skip_thought_signature_validator`, `x`, "invalid signature"},
		{provider.Google, `skip_thought_signature_validator`, ``, "missing the reasoning or signature"},
	} {
		for _, api := range allAPIs() {
			if c.only != "" && c.only != api {
				continue
			}
			server := scripted.Start(t, scripted.Always(scripted.Text("ok")), scripted.ExpectRefusals(scripted.ReasonInvalid))
			body := regexp.MustCompile(c.pattern).ReplaceAllString(valid(api), c.replacement)
			status, answer := post(t, server, api, body)
			require.Equal(t, http.StatusBadRequest, status, body)
			assert.Contains(t, answer, `"error":{`)
			assert.Contains(t, server.Refusals()[0].Message, c.says, body)
			assert.Empty(t, server.Requests())
		}
	}
}

func TestRefusesACallWhoseReasoningWasDropped(t *testing.T) {
	t.Parallel()
	response := scripted.Call("read", nil)
	response.Reasoning = "hm"
	for _, api := range allAPIs() {
		server := scripted.Start(t, scripted.Always(response), scripted.ExpectRefusals())
		_, answer := post(t, server, api, valid(api))
		id := regexp.MustCompile(`call_[0-9a-f]{8}\w+`).FindString(answer)
		_, answer = post(t, server, api, strings.ReplaceAll(valid(api), "c1", id))
		assert.Contains(t, answer, "missing the reasoning", api)
	}
}

func TestExtends(t *testing.T) {
	t.Parallel()
	for _, api := range allAPIs() {
		changed := func(old, replacement string) scripted.Request {
			return scripted.Request{API: api, Body: []byte(strings.Replace(valid(api), old, replacement, 1))}
		}
		earlier := changed(`"Hi"`, `"Hi","cache_control":{"type":"ephemeral"}`)
		longer := scripted.Request{API: api, Body: []byte(strings.TrimSuffix(valid(api), "]}") + `,{}]}`)}
		assert.NoError(t, scripted.Extends(earlier, longer))
		assert.ErrorContains(t, scripted.Extends(longer, earlier), "shrank")
		for _, word := range []string{"Rules", "offered", "Hi"} {
			assert.ErrorContains(t, scripted.Extends(earlier, changed(word, "other")), "changed", word)
		}
		longer.Model = "other"
		assert.ErrorContains(t, scripted.Extends(earlier, longer), "model changed")
	}
}

// recorder stands in for a test that is meant to fail.
type recorder struct {
	testing.TB
	cleanup func()
	errors  []string
}

func (r *recorder) Cleanup(f func()) { r.cleanup = f }

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestUnexpectedRefusalFailsTheTest(t *testing.T) {
	t.Parallel()
	inner := &recorder{TB: t}
	server := scripted.Start(inner, scripted.InOrder(scripted.Fail(http.StatusServiceUnavailable, "busy"), scripted.Text("ok")), scripted.ExpectRefusals(scripted.ReasonKey))
	for _, want := range []int{http.StatusServiceUnavailable, http.StatusOK, http.StatusBadRequest} {
		status, _ := post(t, server, provider.OpenAIChat, valid(provider.OpenAIChat))
		assert.Equal(t, want, status)
	}
	inner.cleanup()
	require.Len(t, inner.errors, 1)
	assert.Contains(t, inner.errors[0], "response 3 was asked for, and the script has 2")
}

func TestRawOnlyWithHooksAndAHold(t *testing.T) {
	t.Parallel()
	hold, flushed := make(chan struct{}), make(chan scripted.Request, 1)
	server := scripted.New(func(r scripted.Request) scripted.Response {
		return scripted.Response{Text: string(r.Body), Hold: hold, More: []string{"released"}}
	}, scripted.RawOnly(), scripted.WithHooks(func(scripted.Request) { close(hold) }, func(r scripted.Request) { flushed <- r }))
	defer server.Close()

	_, answer := post(t, server, provider.Anthropic, "not JSON")
	assert.Regexp(t, "(?s)not JSON.*released.*message_stop", answer)
	assert.Equal(t, "not JSON", string((<-flushed).Body))
	assert.Empty(t, server.Requests())
}
