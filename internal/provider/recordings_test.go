package provider_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

const ownStreams = "../../testdata/streams"

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

// ownStream is a reply with reasoning, text and a call.
func ownStream(t testing.TB, api provider.API) string {
	return readFile(t, ownStreams, string(api)+".sse")
}

func TestRecordings(t *testing.T) {
	t.Parallel()
	dir := cmp.Or(os.Getenv("ELOWEN_TEST_STREAMS"), ownStreams)
	var expected map[string]struct {
		API   provider.API
		Text  string
		Calls []struct {
			Name      string
			Arguments json.RawMessage
		} `json:"tool_calls"`
	}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, dir, "expected.json")), &expected))
	files, err := filepath.Glob(filepath.Join(dir, "*.sse"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	require.Len(t, expected, len(files))

	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			streamed := map[bool]string{}
			stream := iotest.HalfReader(strings.NewReader(readFile(t, dir, name)))
			reply, err := provider.Decode(formatOf(t, want.API), stream, func(d provider.Delta) { streamed[d.Reasoning] += d.Text })
			require.NoError(t, err)
			assert.Equal(t, journal.FinishStop, reply.Finish)
			assert.Equal(t, want.Text, textOf(reply, journal.BlockText))
			assert.Equal(t, want.Text, streamed[false])
			assert.Equal(t, textOf(reply, journal.BlockReasoning), streamed[true])
			assert.Positive(t, reply.Usage.Prompt())
			assert.Positive(t, reply.Usage.Output)
			assert.LessOrEqual(t, reply.Usage.Reasoning, reply.Usage.Output)
			calls := callsOf(reply)
			require.Len(t, calls, len(want.Calls))
			for i, call := range calls {
				assert.Equal(t, want.Calls[i].Name, call.Name)
				assert.JSONEq(t, string(want.Calls[i].Arguments), call.Arguments)
			}
		})
	}
}

func TestReasoningStateIsReplayedExactlyOrNotAtAll(t *testing.T) {
	t.Parallel()
	want := map[provider.API][]string{
		anthropic: {`{"type":"thinking","thinking":"The menu is a file.","signature":"c2lnbmVk"},{"type":"redacted_thinking","data":"aGlkZGVu"}`},
		chat: {
			`{"format":"anthropic-claude-v1","index":0,"signature":"c2lnbmVk","text":"The menu is a file.","type":"reasoning.text"},{"data":"aGlkZGVu","id":"call_1","index":0,"type":"reasoning.encrypted"}`,
			`"extra_content":{"google":{"thought_signature":"Z2VtaW5p"}}`,
		},
		responses: {
			`{"id":"rs_1","type":"reasoning","summary":[{"type":"summary_text","text":"The menu is a file."}],"encrypted_content":"aGlkZGVu"}`,
			`"phase":"commentary"`, `"id":"fc_1"`,
		},
		google: {`"args":{"path":"menu.md"}},"thoughtSignature":"c2lnbmVk"}`},
	}
	eachAPI(t, func(t *testing.T, api provider.API) {
		reply, err := decode(t, api, ownStream(t, api))
		require.NoError(t, err)
		prompt := promptFor(api)
		same := wire(t, transcriptOf(t, api, prompt, user("Hi"), assistant(prompt.Model.Ref(), reply.Blocks...)).Body())
		other := wire(t, transcriptOf(t, api, prompt, user("Hi"), assistant("other/model-1", reply.Blocks...)).Body())
		for _, state := range want[api] {
			assert.Contains(t, same, state)
		}
		assert.NotRegexp(t, "menu is a file|c2lnbmVk|aGlkZGVu|Z2VtaW5p|fc_1|phase", other)
	})
}

// FuzzDecode checks that whatever a server sends, the reply is sound, can be
// stored, and leaves the next request valid JSON in every format.
func FuzzDecode(f *testing.F) {
	for i, api := range allAPIs() {
		f.Add(uint8(i), ownStream(f, api))
	}
	f.Fuzz(func(t *testing.T, which uint8, stream string) {
		api := allAPIs()[which%4]
		reply, err := decode(t, api, stream)
		if err != nil {
			require.NotEmpty(t, failureOf(t, err).Message)
			require.Empty(t, callsOf(reply))
			return
		}
		require.NotEmpty(t, reply.Finish)
		ids := map[string]bool{"": true}
		for _, call := range callsOf(reply) {
			require.False(t, ids[call.ID])
			require.NotEmpty(t, call.Name)
			ids[call.ID] = true
		}
		_, _, err = journal.Encode(&journal.Reply{Blocks: reply.Blocks})
		require.NoError(t, err)
		for _, next := range allAPIs() {
			prompt := promptFor(api)
			body := transcriptOf(t, next, prompt, user("Hi"), assistant(prompt.Model.Ref(), reply.Blocks...), answers("ok", reply.Blocks...)).Body()
			require.True(t, json.Valid([]byte(wire(t, body))))
		}
	})
}
