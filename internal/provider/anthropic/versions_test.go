package anthropic

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionsAreReadFromIDs(t *testing.T) {
	t.Parallel()
	type rules struct{ effort, binds bool }
	for want, ids := range map[rules][]string{
		{}:                          {"kimi-k2-5", "claude-3-7-sonnet-latest", "claude-opus-4", "claude-sonnet-4-20250514", "claude-haiku-4-5@20251001"},
		{effort: true}:              {"claude-opus-4-6", "anthropic/claude-opus-4.8", "claude-opus-5", "claude-sonnet-5-20260601"},
		{effort: true, binds: true}: {"claude-fable-5-1", "anthropic/claude-sonnet-5.5:batch", "claude-opus-6", "claude-mythos-preview"},
	} {
		for _, id := range ids {
			assert.Equal(t, want, rules{takesEffort(id), BindsThinking(id)}, id)
		}
	}
}
