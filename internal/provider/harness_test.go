package provider_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/formats"
)

const (
	anthropic = provider.Anthropic
	chat      = provider.OpenAIChat
	responses = provider.OpenAIResponses
	google    = provider.Google

	testKey = "sk-test-0123456789"
)

func allAPIs() []provider.API { return []provider.API{anthropic, chat, responses, google} }

func eachAPI(t *testing.T, test func(t *testing.T, api provider.API)) {
	t.Helper()
	for _, api := range allAPIs() {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

func formatOf(t testing.TB, api provider.API) provider.Format {
	t.Helper()
	format, err := formats.For(api)
	require.NoError(t, err)
	return format
}

func promptFor(api provider.API) provider.Prompt {
	return provider.Prompt{
		Model:  provider.Model{Provider: string(api), ID: "model-1"},
		System: []string{"Be brief.", "Be kind."},
		Tools:  []provider.Tool{{Name: "read", Description: "Read a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}},
	}
}

func transcriptOf(t testing.TB, api provider.API, prompt provider.Prompt, messages ...provider.Message) *provider.Transcript {
	t.Helper()
	transcript, err := provider.NewTranscript(formatOf(t, api), prompt)
	require.NoError(t, err)
	for _, message := range messages {
		transcript.Append(message)
	}
	return transcript
}

func wire(t testing.TB, body provider.Body) string {
	t.Helper()
	data, err := io.ReadAll(body.Reader())
	require.NoError(t, err)
	return string(data)
}

func clientFor(t testing.TB, api provider.API, endpoint provider.Endpoint) *provider.Client {
	t.Helper()
	client, err := provider.NewClient(formatOf(t, api), endpoint)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// ask sends a history, or a greeting if there is none.
func ask(t *testing.T, api provider.API, endpoint provider.Endpoint, prompt provider.Prompt, messages ...provider.Message) (provider.Reply, error) {
	t.Helper()
	if messages == nil {
		messages = []provider.Message{user("Hello")}
	}
	return clientFor(t, api, endpoint).Stream(t.Context(), testKey, prompt.Model, transcriptOf(t, api, prompt, messages...).Body(), nil)
}

func serve(t *testing.T, handler http.HandlerFunc) provider.Endpoint {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return provider.Endpoint{BaseURL: server.URL}
}

func answering(t *testing.T, status int, body string) provider.Endpoint {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func failureOf(t *testing.T, err error) *provider.Error {
	t.Helper()
	var failure *provider.Error
	require.ErrorAs(t, err, &failure)
	return failure
}

func user(texts ...string) provider.Message {
	return provider.Message{User: &provider.UserMessage{Texts: texts}}
}

func assistant(model string, blocks ...journal.Block) provider.Message {
	return provider.Message{Assistant: &provider.AssistantMessage{Model: model, Blocks: blocks}}
}

func text(s string) journal.Block { return journal.Block{Type: journal.BlockText, Text: s} }

func call(id, name, arguments string) journal.Block {
	return journal.Block{Type: journal.BlockCall, Call: &journal.Call{ID: id, Name: name, Arguments: arguments}}
}

// answers gives each call the same result.
func answers(result string, blocks ...journal.Block) provider.Message {
	var message provider.Message
	for _, c := range callsOf(provider.Reply{Blocks: blocks}) {
		message.Results = append(message.Results, provider.ToolResult{CallID: c.ID, Name: c.Name, Text: result})
	}
	return message
}

func textOf(reply provider.Reply, of journal.BlockType) string {
	return (&journal.Reply{Blocks: reply.Blocks}).Text(of)
}

func callsOf(reply provider.Reply) []journal.Call {
	return (&journal.Reply{Blocks: reply.Blocks}).Calls()
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func decode(t testing.TB, api provider.API, stream string) (provider.Reply, error) {
	t.Helper()
	return provider.Decode(formatOf(t, api), strings.NewReader(stream), nil)
}
