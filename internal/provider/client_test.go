package provider_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestCancellationKeepsTheTextSoFar(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		server := scripted.Start(t, scripted.Always(scripted.Response{Text: "so far", Hold: make(chan struct{})}))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		prompt := promptFor(api)
		client := clientFor(t, api, provider.Endpoint{BaseURL: server.URL(api)})
		reply, err := client.Stream(ctx, testKey, prompt.Model, transcriptOf(t, api, prompt, user("Hi")).Body(), func(provider.Delta) { cancel() })
		assert.Equal(t, context.Canceled, err)
		assert.Equal(t, []journal.Block{text("so far")}, reply.Blocks)
	})
}

func TestSilenceIsRetried(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		never := make(chan struct{})
		defer close(never)
		for _, script := range []scripted.Script{
			scripted.Always(scripted.Response{Text: "so far", Hold: never}),
			func(scripted.Request) scripted.Response { <-never; return scripted.Response{} }, // not even headers
		} {
			endpoint := provider.Endpoint{BaseURL: scripted.Start(t, script).URL(api), IdleTimeout: 50 * time.Millisecond}
			_, err := ask(t, api, endpoint, promptFor(api))
			assert.Equal(t, provider.KindTransient, failureOf(t, err).Kind)
			assert.ErrorContains(t, err, "idle timeout of 50ms")
		}
	})
}

func TestStreamLeftOpenAfterItsLastEventStillReturns(t *testing.T) {
	t.Parallel()
	stream := ownStream(t, chat)
	reply, err := ask(t, chat, serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, stream)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}), promptFor(chat))
	require.NoError(t, err)
	assert.Len(t, callsOf(reply), 1)
}

func TestConnectionIsReused(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		const steps = 20
		client := clientFor(t, api, provider.Endpoint{BaseURL: scripted.Start(t, scripted.Always(scripted.Text("ok"))).URL(api)})
		reused := 0
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
			if info.Reused {
				reused++
			}
		}})
		prompt := promptFor(api)
		for range steps {
			_, err := client.Stream(ctx, testKey, prompt.Model, transcriptOf(t, api, prompt, user("Hi")).Body(), nil)
			require.NoError(t, err)
		}
		assert.Greater(t, reused, steps/2) // a stalled machine may cost a few
	})
}

func TestDroppedConnectionIsTransient(t *testing.T) {
	t.Parallel()
	_, err := ask(t, chat, serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), promptFor(chat))
	assert.Equal(t, provider.KindTransient, failureOf(t, err).Kind)
}

func TestRefusedConnectionIsUnreachable(t *testing.T) {
	t.Parallel()
	// The client's end of an open connection is a port that is ours and has no listener.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RemoteAddr) }))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	require.NoError(t, err)
	address, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())

	_, err = ask(t, chat, provider.Endpoint{BaseURL: "http://" + string(address) + "/v1?token=hidden"}, promptFor(chat))
	assert.Equal(t, provider.KindUnreachable, failureOf(t, err).Kind)
	assert.True(t, failureOf(t, err).Retryable())
	assert.ErrorContains(t, err, string(address))
	assert.NotContains(t, err.Error(), "hidden")
}

func TestModelsOfTheScriptedProvider(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		server := scripted.Start(t, nil, scripted.WithModels("b", "a"), scripted.WithContextWindow(900), scripted.WithKey(testKey), scripted.ExpectRefusals(scripted.ReasonKey))
		client := clientFor(t, api, provider.Endpoint{BaseURL: server.URL(api)})
		models, err := client.Models(t.Context(), " "+testKey+"\r\n")
		require.NoError(t, err)
		assert.Equal(t, []provider.Model{{ID: "a", ContextWindow: 900}, {ID: "b", ContextWindow: 900}}, models)
		for _, key := range []string{"wrong", "two\nlines"} {
			_, err = client.Models(t.Context(), key)
			assert.Equal(t, provider.KindAuth, failureOf(t, err).Kind)
		}
		_, err = clientFor(t, api, answering(t, http.StatusOK, `{"status":"ok"}`)).Models(t.Context(), testKey)
		assert.ErrorContains(t, err, "model list cannot be read")
	})
}

func TestModelListsGiveTheirFactsOverSeveralPages(t *testing.T) {
	t.Parallel()
	levels := []string{"low", "medium", "high"}
	for api, c := range map[provider.API]struct {
		pages map[string]string
		want  []provider.Model
	}{
		anthropic: {
			map[string]string{
				"":           `{"data":[{"id":"a","max_input_tokens":200,"max_tokens":64,"capabilities":{"effort":{"supported":true,"low":{"supported":true},"max":{"supported":false}}}}],"has_more":true,"last_id":"a"}`,
				"after_id=a": `{"data":[{"id":"b","capabilities":{"thinking":{"supported":true}}}]}`,
			},
			[]provider.Model{{ID: "a", ContextWindow: 200, MaxOutput: 64, ReasoningLevels: []string{"low"}}, {ID: "b", ReasoningLevels: levels}},
		},
		google: {
			map[string]string{
				"":                `{"models":[{"name":"models/embed","supportedGenerationMethods":["embedContent"]}],"nextPageToken":"x+y"}`,
				"pageToken=x%2By": `{"models":[{"name":"models/a","inputTokenLimit":200,"outputTokenLimit":64,"thinking":true}]}`,
			},
			[]provider.Model{{ID: "a", ContextWindow: 200, MaxOutput: 64, ReasoningLevels: levels}},
		},
		chat: {
			map[string]string{"": `{"data":[{"id":"auto","pricing":{"prompt":"-1","completion":"-1"}},{"id":"free","max_model_len":8,"pricing":{"prompt":"0","completion":"0"}},
				{"id":"odd","context_length":"8k"},{"id":"paid","context_length":200,"top_provider":{"max_completion_tokens":64},"supported_parameters":["reasoning"],
				"pricing":{"prompt":"0.000003","completion":"0.000015","input_cache_read":"0.0000003"}}]}`},
			[]provider.Model{{ID: "auto"}, {ID: "free", ContextWindow: 8, Price: &provider.Price{}}, {ID: "odd"}, {
				ID: "paid", ContextWindow: 200, MaxOutput: 64, ReasoningLevels: levels,
				Price: &provider.Price{Input: 3_000_000, Output: 15_000_000, CacheRead: 300_000, CacheWrite: 3_000_000},
			}},
		},
	} {
		endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, c.pages[r.URL.RawQuery]) })
		models, err := clientFor(t, api, endpoint).Models(t.Context(), testKey)
		require.NoError(t, err)
		assert.Equal(t, c.want, models)
	}
}
