package provider_test

import (
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestRefusalsNameTheirCause(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		for _, c := range []struct {
			option scripted.Option
			kind   provider.ErrorKind
			says   string
		}{
			{scripted.WithKey("another"), provider.KindAuth, "refused the API key"},
			{scripted.WithModels("another"), provider.KindModel, "model-1"},
			{scripted.WithContextWindow(3), provider.KindOverflow, "context window"},
		} {
			server := scripted.Start(t, nil, c.option, scripted.ExpectRefusals())
			_, err := ask(t, api, provider.Endpoint{BaseURL: server.URL(api)}, promptFor(api))
			assert.Equal(t, c.kind, failureOf(t, err).Kind)
			assert.False(t, failureOf(t, err).Retryable())
			assert.ErrorContains(t, err, c.says)
			assert.NotContains(t, err.Error(), testKey)
		}
	})
}

func TestHTMLIsNamedAndNotShown(t *testing.T) {
	t.Parallel()
	const page = "\n<!DOCTYPE html>\n<html><head><title>Sign in &amp; retry</title></head>\n\n<body>model</body></html>"
	eachAPI(t, func(t *testing.T, api provider.API) {
		for status, kind := range map[int]provider.ErrorKind{200: provider.KindInvalid, 403: provider.KindInvalid, 404: provider.KindInvalid, 502: provider.KindTransient} {
			endpoint := answering(t, status, page)
			_, streamErr := ask(t, api, endpoint, promptFor(api))
			_, listErr := clientFor(t, api, endpoint).Models(t.Context(), testKey)
			for _, err := range []error{streamErr, listErr} {
				assert.Equal(t, kind, failureOf(t, err).Kind, status)
				assert.ErrorContains(t, err, `HTML page ("Sign in & retry")`)
				assert.NotContains(t, err.Error(), "<")
			}
		}
	})
}

func TestWordingsOfRealServices(t *testing.T) {
	t.Parallel()
	type answer struct {
		status int
		body   string
	}
	for kind, list := range map[provider.ErrorKind][]answer{
		provider.KindOverflow: {
			{400, `{"error":{"message":"input length and max_tokens exceed context limit: 190000 + 20000 > 200000"}}`},
			{413, `{"error":{"type":"request_too_large"}}`},
			{400, `{"error":{"message":"Your input exceeds the context window of this model."}}`},
			{500, `{"error":{"code":500,"type":"exceed_context_size_error","message":"try increasing it"}}`},
			{400, `{"object":"error","message":"The decoder prompt (length 9000) is longer than the maximum model length of 8192."}`},
			{400, `{"error":"the input length exceeds the context length"}`},
			{400, `{"code":"Client specified an invalid argument","error":"This model's maximum prompt length is 131072"}`},
			{400, `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"prompt is too long"}}}`},
		},
		provider.KindQuota: {
			{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`},
			{400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`},
		},
		provider.KindRateLimit: {
			{429, `{"error":{"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED"}}`},
			{429, `{"error":{"message":"Too many tokens per minute, reduce the length of the messages"}}`},
		},
		provider.KindModel: {
			{404, `{"error":{"message":"model 'llama9' not found"}}`},
			{400, `{"error":{"message":"a/b is not a valid model ID"}}`},
			{404, `[{"error":{"message":"models/gemini-9 is not found for API version v1beta"}}]`},
		},
		provider.KindAuth:      {{400, `{"error":"Incorrect API key provided"}`}, {403, ``}},
		provider.KindInvalid:   {{404, `404 page not found`}, {404, `{"error":"no route for /v1/models"}`}, {422, `{"detail":[{"msg":"bad field"}]}`}},
		provider.KindTransient: {{503, `{"error":{"message":"Loading model"}}`}, {504, ``}},
	} {
		for _, a := range list {
			_, err := ask(t, chat, answering(t, a.status, a.body), promptFor(chat))
			assert.Equal(t, kind, failureOf(t, err).Kind, a.body)
			assert.Equal(t, a.status, failureOf(t, err).Status)
		}
	}
}

func TestMessageIsOneBoundedLineWithoutSecrets(t *testing.T) {
	t.Parallel()
	for padding := 530; padding < 550; padding++ { // moves the secrets across the limit
		endpoint := answering(t, http.StatusBadRequest, "\x00\xff\x1b\n"+strings.Repeat("x", padding)+" gateway-pass "+testKey+strings.Repeat("é", 50_000))
		endpoint.Headers = map[string]string{"X-Gateway-Auth": "Bearer gateway-pass"}
		_, err := ask(t, chat, endpoint, promptFor(chat))
		message := failureOf(t, err).Message
		assert.Less(t, len(message), 620)
		assert.True(t, utf8.ValidString(message))
		assert.NotRegexp(t, "sk-|gateway|[\x00-\x1f]", message)
	}
}

func TestRetryAfterReachesTheError(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]*time.Duration{"": nil, "-2": nil, "0": new(time.Duration(0)), "3": new(3 * time.Second)} {
		server := scripted.Start(t, scripted.Always(scripted.Response{Status: http.StatusTooManyRequests, RetryAfter: value}))
		_, err := ask(t, chat, provider.Endpoint{BaseURL: server.URL(chat)}, promptFor(chat))
		require.True(t, failureOf(t, err).Retryable())
		assert.Equal(t, want, failureOf(t, err).RetryAfter, value)
	}
	_, err := ask(t, google, answering(t, http.StatusTooManyRequests, `{"error":{"details":[{"retryDelay":"12s"}]}}`), promptFor(google))
	assert.Equal(t, new(12*time.Second), failureOf(t, err).RetryAfter)
}
