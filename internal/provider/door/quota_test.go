package door_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/usage"
)

func TestQuotaComesFromTheLastPoll(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answer := map[string]string{
			"/api/v1/key":   `{"data":{"limit":null,"limit_remaining":74.5}}`,
			"/user/balance": `{"is_available":true,"balance_infos":[{"currency":"CNY","total_balance":"110.25"}]}`,
		}[r.URL.Path]
		if answer == "" || down.Load() || r.Header.Get("Authorization") != "Bearer the-key" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	f := newFixture(t)
	accounts := map[string]string{}
	for name, path := range map[string]string{"openrouter": "/api/v1", "deepseek": "/v1", "other": "/v1"} {
		config := door.Config{Name: name, API: provider.OpenAIChat, BaseURL: server.URL + path, Key: "the-key", Models: []provider.Model{{ID: "m", ContextWindow: 1}}}
		require.NoError(t, f.Add(t.Context(), config, false))
		info, err := f.Get(t.Context(), name)
		require.NoError(t, err)
		accounts[name] = info.Accounts[0].ID
	}

	f.PollQuotas(t.Context())
	down.Store(true)
	f.PollQuotas(t.Context())

	router, _ := f.Quota(accounts["openrouter"])
	assert.Equal(t, []provider.Quota{{Currency: "USD", Remaining: new(int64(74_500_000))}}, router.Quotas)
	assert.ErrorContains(t, router.Problem, "503")
	deepseek, _ := f.Quota(accounts["deepseek"])
	assert.Equal(t, []provider.Quota{{Currency: "CNY", Remaining: new(int64(110_250_000))}}, deepseek.Quotas)
	_, reported := f.Quota(accounts["other"])
	assert.False(t, reported)
	assert.EqualValues(t, 4, requests.Load())
}

func TestWorkWithoutAPayerIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := f.add("p", models("m"), nil)
	for _, accountID := range []int64{0, 99} {
		_, err := f.Probe(t.Context(), "m", usage.Origin{AccountID: accountID})
		assert.Equal(t, "no_payer", fault.From(err).Code)
	}
	assert.Empty(t, server.Requests())
}
