package door_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/door"
)

func TestAReplyWithoutUsageHasAnUnknownCost(t *testing.T) {
	t.Parallel()
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer plain.Close()
	f := newFixture(t)
	priced := provider.Model{ID: "m", ContextWindow: 8000, Price: &provider.Price{Input: 1_000_000, Output: 1_000_000}}
	require.NoError(t, f.Add(t.Context(), door.Config{Name: "plain", API: provider.OpenAIChat, BaseURL: plain.URL, Models: []provider.Model{priced}}, false))

	reply, err := f.ask(t.Context(), "plain/m")

	require.NoError(t, err)
	assert.Nil(t, reply.Usage.Cost)
	assert.Nil(t, f.attempts[0].Receipt.Usage.Cost)
}
