package conformance

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/formats"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// The conversation that every SDK is asked to send: a question with a picture,
// the reply in ownStreams, its call's result with a picture, and a follow-up.
const (
	ownStreams = "../../../testdata/streams"

	key         = "sk-conformance"
	cacheKey    = "conversation-1"
	maxOutput   = 4096
	system      = "Be <brief> & kind."
	question    = "What is on the “menu”?"
	result      = "Soup\n\tand bread"
	followUp    = "And to drink?"
	toolName    = "read"
	toolPurpose = "Read a file."
	toolSchema  = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`
	picture     = "\x89PNG"
	pictureData = "iVBORw=="
	pictureURL  = "data:image/png;base64," + pictureData
)

func schema(t *testing.T) (schema map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(toolSchema), &schema))
	return schema
}

// service answers every request with one stream, and keeps the last request.
type service struct {
	*httptest.Server
	last chan request
}

type request struct {
	uri, body string
	header    http.Header
}

func serve(t *testing.T, stream string) *service {
	s := &service{last: make(chan request, 1)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.last <- request{r.RequestURI, string(body), r.Header}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, stream)
	}))
	t.Cleanup(s.Close)
	return s
}

func readFile(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func formatOf(t *testing.T, api provider.API) provider.Format {
	format, err := formats.For(api)
	require.NoError(t, err)
	return format
}

// sendOurs sends the conversation through Elowen's adapter.
func sendOurs(t *testing.T, api provider.API, model string, s *service) (sent request, callID string) {
	format := formatOf(t, api)
	client, err := provider.NewClient(format, provider.Endpoint{BaseURL: s.URL})
	require.NoError(t, err)
	defer client.Close()
	prompt := provider.Prompt{
		Model: provider.Model{ID: model, MaxOutput: maxOutput}, ReasoningLevel: "high", CacheKey: cacheKey, System: []string{system},
		Tools: []provider.Tool{{Name: toolName, Description: toolPurpose, Schema: json.RawMessage(toolSchema)}},
	}
	transcript, err := provider.NewTranscript(format, prompt)
	require.NoError(t, err)
	images := []journal.Image{{MediaType: "image/png", Data: []byte(picture)}}
	transcript.Append(provider.Message{User: &provider.UserMessage{Texts: []string{question}, Images: images}})
	reply, err := client.Stream(t.Context(), key, prompt.Model, transcript.Body(), nil)
	require.NoError(t, err)
	<-s.last

	callID = (&journal.Reply{Blocks: reply.Blocks}).Calls()[0].ID
	transcript.Append(provider.Message{Assistant: &provider.AssistantMessage{Model: prompt.Model.Ref(), Blocks: reply.Blocks}})
	transcript.Append(provider.Message{Results: []provider.ToolResult{{CallID: callID, Name: toolName, Text: result, Images: images}}})
	transcript.Append(provider.Message{User: &provider.UserMessage{Texts: []string{followUp}}})
	_, err = client.Stream(t.Context(), key, prompt.Model, transcript.Body(), nil)
	require.NoError(t, err)
	return <-s.last, callID
}

func caption(callID string) string {
	return provider.ToolResult{CallID: callID, Name: toolName}.ImageCaption()
}

func assertSameRequest(t *testing.T, sdk, ours request) {
	t.Helper()
	assert.Equal(t, sdk.uri, ours.uri)
	for _, name := range []string{"Content-Type", "Authorization", "X-Api-Key", "X-Goog-Api-Key", "Anthropic-Version"} {
		assert.Equal(t, sdk.header.Get(name), ours.header.Get(name), name)
	}
	assert.JSONEq(t, sdk.body, ours.body)
}

// message is what an SDK and an adapter must agree that a stream said.
type message struct {
	Text, Reasoning string
	Calls           []call
	Prompt, Cached  int64
}

type call struct {
	ID, Name  string
	Arguments any
}

func newCall(t *testing.T, id, name, arguments string) call {
	c := call{ID: id, Name: name}
	require.NoError(t, json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &c.Arguments))
	return c
}

// assertSameMessages reads every stream of a format with an SDK and with the adapter.
func assertSameMessages(t *testing.T, api provider.API, readWithSDK func(*testing.T, *service) message) {
	for name, stream := range streamsOf(t, api) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := readWithSDK(t, serve(t, stream))
			decoded, err := provider.Decode(formatOf(t, api), strings.NewReader(stream), nil)
			require.NoError(t, err)
			reply := journal.Reply{Blocks: decoded.Blocks}
			got := message{Text: reply.Text(journal.BlockText), Prompt: decoded.Usage.Prompt(), Cached: decoded.Usage.CacheRead}
			if api != provider.OpenAIChat { // whose SDK knows no reasoning fields
				got.Reasoning = reply.Text(journal.BlockReasoning)
			}
			for _, c := range reply.Calls() {
				if !strings.Contains(stream, c.ID) {
					c.ID = "" // minted
				}
				got.Calls = append(got.Calls, newCall(t, c.ID, c.Name, c.Arguments))
			}
			assert.Equal(t, want, got)
		})
	}
}

// streamsOf returns the recordings, and a reply of the scripted provider so that
// the SDKs vouch for it too.
func streamsOf(t *testing.T, api provider.API) map[string]string {
	dir := cmp.Or(os.Getenv("ELOWEN_TEST_STREAMS"), ownStreams)
	var index map[string]struct{ API provider.API }
	require.NoError(t, json.Unmarshal([]byte(readFile(t, dir, "expected.json")), &index))
	streams := map[string]string{}
	for name, recording := range index {
		if recording.API == api {
			streams[name] = readFile(t, dir, name)
		}
	}
	require.NotEmpty(t, streams)

	response := scripted.Calls(scripted.Call(toolName, map[string]string{"path": "é"}), scripted.Call(toolName, nil))
	response.Reasoning, response.Text, response.More = "Two files.", "Read", []string{"ing."}
	response.Usage = &journal.Usage{Input: 5, CacheRead: 7, Output: 9}
	routes, recorder := formatOf(t, api).Routes(), httptest.NewRecorder()
	scripted.Start(t, scripted.Always(response), scripted.RawOnly()).
		ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/"+routes.Version+routes.Stream+"?"+routes.StreamQuery, nil))
	streams["scripted"] = recorder.Body.String()
	return streams
}
