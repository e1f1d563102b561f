package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/catalog"
	"github.com/elowend/elowen/internal/provider/formats"
)

func TestLookupResolvesDatesAndPrefixes(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"claude-sonnet-4-5", "claude-sonnet-4-5-20250929", "anthropic/claude-sonnet-4.5", "claude-sonnet-4-5@20250929", "Claude-Sonnet-4-5-latest"} {
		model, ok := catalog.Lookup(id)
		require.True(t, ok, id)
		assert.Equal(t, provider.Model{
			ID: id, ContextWindow: 200_000, MaxOutput: 64_000, ReasoningLevels: []string{"low", "medium", "high"},
			Price: &provider.Price{Input: 3_000_000, Output: 15_000_000, CacheRead: 300_000, CacheWrite: 3_750_000},
		}, model)
	}
	mini, ok := catalog.Lookup("openai/gpt-4o-mini-2024-07-18")
	require.True(t, ok)
	assert.EqualValues(t, 150_000, mini.Price.Input)
}

func TestLookupDoesNotGuess(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"", "/", "gpt-5-pro", "claude-sonnet-5-9", "gpt-4o:free", "llama3"} {
		_, ok := catalog.Lookup(id)
		assert.False(t, ok, id)
	}
}

func TestEveryServiceIsUsable(t *testing.T) {
	t.Parallel()
	for _, service := range catalog.Services() {
		format, err := formats.For(service.API)
		require.NoError(t, err)
		_, err = provider.NewClient(format, provider.Endpoint{BaseURL: service.BaseURL})
		require.NoError(t, err)
		assert.Equal(t, service.Keyless, service.KeyEnv == "", service.Name)
		_, priced := catalog.Lookup(service.DefaultModel)
		assert.Equal(t, service.DefaultModel != "", priced, service.Name)
	}
	var adopted []string
	for _, service := range catalog.Adoptable() {
		assert.NotEmpty(t, service.DefaultModel)
		adopted = append(adopted, service.KeyEnv)
	}
	assert.Equal(t, []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"}, adopted)
}

func TestKnown(t *testing.T) {
	t.Parallel()
	service, ok := catalog.Known("Gemini")
	require.True(t, ok)
	assert.Equal(t, provider.Google, service.API)
	_, ok = catalog.Known("mine")
	assert.False(t, ok)
}
