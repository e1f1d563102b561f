package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/formats"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func segmentsOf(body provider.Body) (segments [][]byte) {
	for i := range body.NumSegments() {
		segments = append(segments, body.Segment(i))
	}
	return segments
}

func TestBodiesOnlyGrowAndReassemble(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		for _, prompt := range []provider.Prompt{promptFor(api), {Model: provider.Model{ID: "anthropic/bare"}}} {
			transcript := transcriptOf(t, api, prompt)
			bodies, sent := []provider.Body{transcript.Body()}, []string{wire(t, transcript.Body())}
			require.Equal(t, 3, bodies[0].NumSegments())
			for i := range 10 {
				tricky := strings.Repeat(`}]} "\ `+"\u2028", i)
				blocks := []journal.Block{text(tricky), call(fmt.Sprint(i), "read", `{"a":[{}]}`)}
				for _, message := range []provider.Message{user(tricky), assistant("", blocks...), answers(tricky, blocks...), {}} {
					transcript.Append(message)
					bodies, sent = append(bodies, transcript.Body()), append(sent, wire(t, transcript.Body()))
				}
			}
			last := segmentsOf(transcript.Body())
			for i, body := range bodies {
				assembled, err := provider.Assemble(last[:body.NumSegments()], body.Inserts())
				require.NoError(t, err)
				require.True(t, json.Valid(assembled), sent[i])
				require.Equal(t, sent[i], string(assembled))
				require.Equal(t, sent[i], wire(t, body))
				require.Len(t, assembled, body.Len())
			}
		}
	})
}

func TestAssembleRefusesBadOffsets(t *testing.T) {
	t.Parallel()
	for _, inserts := range [][]provider.Insert{{{Offset: -1}}, {{Offset: 4}}, {{Offset: 2}, {Offset: 1}}} {
		_, err := provider.Assemble([][]byte{[]byte("abc")}, inserts)
		assert.ErrorContains(t, err, "offset")
	}
}

func TestCacheMarkersFollowTheConversation(t *testing.T) {
	t.Parallel()
	const marker = `,"cache_control":{"type":"ephemeral"}`
	first, second := call("a", "read", "{}"), call("b", "read", "{}")
	history := []provider.Message{user("one"), assistant("", first), answers("two", first), assistant("", second), answers("three", second), user("four")}
	for api, marked := range map[provider.API][]string{
		anthropic: {`"type":"object"}`, `"Be kind."`, `"two"}]`, `"four"`},
		chat:      {`"Be kind."`, `"two"`, `"four"`},
	} {
		prompt := promptFor(api)
		prompt.Model.ID = "anthropic/claude-sonnet-4.5"
		body := string(accepted(t, api, prompt, history...).Body)
		assert.Equal(t, len(marked), strings.Count(body, marker))
		for _, before := range marked {
			assert.Contains(t, body, before+marker)
		}
	}
	assert.NotContains(t, string(accepted(t, chat, promptFor(chat), history...).Body), marker)
}

func TestOptionsForEachModel(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		api                 provider.API
		baseURL, id, level  string
		window, maxOutput   int
		contains, isWithout string
	}{
		{anthropic, "", "claude-sonnet-5-5", "max", 0, 0, `"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"max"}`, "budget"},
		{anthropic, "", "claude-opus-4-6", "low", 0, 0, `"effort":"low"`, "budget"},
		{anthropic, "", "claude-sonnet-4-20250514", "high", 0, 0, `"max_tokens":24576,"stream":true,"thinking":{"type":"enabled","budget_tokens":16384}`, "effort"},
		{anthropic, "", "claude-haiku-4-5", "high", 200_000, 4000, `"budget_tokens":3000`, "effort"},
		{anthropic, "", "local", "high", 3000, 0, `"max_tokens":1000`, "thinking"},
		{anthropic, "", "claude-opus-5", "none", 0, 0, `"thinking":{"type":"disabled"}`, "effort"},
		{chat, "https://api.openai.com/v1", "custom", "low", 0, 900, `"max_completion_tokens":900,"reasoning_effort":"low","prompt_cache_key":"key"`, "max_tokens"},
		{chat, "https://proxy.invalid", "gpt-5", "", 0, 0, `"prompt_cache_key":"key"`, "reasoning"},
		{chat, "https://api.groq.com/openai/v1", "gpt-oss-20b", "", 8000, 900, `"max_tokens":900`, "prompt_cache_key"},
		{chat, "https://openrouter.ai/api/v1", "a/b", "high", 8000, 8000, `"reasoning":{"effort":"high"}`, "max_"},
		{chat, "https://api.deepseek.com", "d", "", 0, 0, `"reasoning_content":""`, "extra_content"},
		{chat, "https://generativelanguage.googleapis.com/v1beta/openai", "g", "", 0, 0, "skip_thought_signature_validator", "reasoning_content"},
		{responses, "", "gpt-5", "high", 0, 0, `"include":["reasoning.encrypted_content"],"reasoning":{"effort":"high","summary":"auto"},"prompt_cache_key":"key"`, "max_"},
		{responses, "", "gpt-4.1", "", 0, 900, `"store":false,"max_output_tokens":900`, "reasoning"},
		{google, "", "gemini-3.8-flash", "low", 0, 0, `{"includeThoughts":true,"thinkingLevel":"LOW"}`, "Budget"},
		{google, "", "gemini-2.5-pro", "medium", 0, 0, `{"includeThoughts":true,"thinkingBudget":8192}`, "thoughtSignature"},
		{google, "", "gemini-2.5-flash", "none", 0, 0, `{"thinkingBudget":0}`, "includeThoughts"},
	} {
		prompt := provider.Prompt{Model: provider.Model{ID: c.id, ContextWindow: c.window, MaxOutput: c.maxOutput}, BaseURL: c.baseURL, ReasoningLevel: c.level, CacheKey: "key"}
		made := call("a", "read", "{}")
		body := string(accepted(t, c.api, prompt, user("Hi"), assistant("other/model", made), answers("ok", made)).Body)
		assert.Contains(t, body, c.contains)
		assert.NotContains(t, body, c.isWithout)
	}
	long := provider.Prompt{Model: provider.Model{ID: "gpt-5"}, CacheKey: strings.Repeat("k", 100)}
	assert.Len(t, accepted(t, responses, long, user("Hi")).CacheKey, 64)
}

func TestBadPromptIsRefused(t *testing.T) {
	t.Parallel()
	model := provider.Model{ID: "m"}
	for says, prompt := range map[string]provider.Prompt{
		"no model":                {},
		`two tools are named "a"`: {Model: model, Tools: []provider.Tool{{Name: "a"}, {Name: "a"}}},
		`schema of tool "b"`:      {Model: model, Tools: []provider.Tool{{Name: "b", Schema: json.RawMessage("{")}}},
	} {
		_, err := provider.NewTranscript(formatOf(t, chat), prompt)
		assert.ErrorContains(t, err, says)
	}
	_, err := formats.For("smoke-signals")
	assert.ErrorContains(t, err, "openai-chat")
}

func TestCost(t *testing.T) {
	t.Parallel()
	price := provider.Price{Input: 3_000_000, Output: 15_000_000, CacheRead: 300_000, CacheWrite: 3_750_000}
	assert.EqualValues(t, 3000+1500+3000+8, price.Cost(journal.Usage{Input: 1000, Output: 100, Reasoning: 50, CacheRead: 10_000, CacheWrite: 2}))
}

// BenchmarkStep is one step over loopback, the scripted provider's work included.
func BenchmarkStep(b *testing.B) {
	for _, messages := range []int{10, 1000} {
		for _, api := range allAPIs() {
			b.Run(fmt.Sprintf("%s/%d", api, messages), func(b *testing.B) {
				server := scripted.Start(b, scripted.Always(scripted.Call("read", nil)), scripted.RawOnly())
				client, prompt := clientFor(b, api, provider.Endpoint{BaseURL: server.URL(api)}), promptFor(api)
				transcript := transcriptOf(b, api, prompt)
				for range messages {
					transcript.Append(user(strings.Repeat("word ", 100)))
				}
				b.ReportAllocs()
				for b.Loop() {
					_, err := client.Stream(b.Context(), testKey, prompt.Model, transcript.Body(), nil)
					require.NoError(b, err)
				}
			})
		}
	}
}
