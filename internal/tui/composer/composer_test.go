package composer

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPasteIsSentAsItWas(t *testing.T) {
	for _, text := range []string{"plain 漢字", "a\tb", "\x1b[31mred", "\ufffd", strings.Repeat("line\n", 20_000), "[Paste 1: 1 line]\t"} {
		c := New(LoadHistory(""))
		c.Resize(40, 24)
		c.Paste(text)
		assert.NotContains(t, strings.Join(c.View("", true), ""), "\x1b[31m")
		assert.Equal(t, text, c.Take())
		assert.True(t, c.Empty())
	}
}

func TestTheDraftOutlivesALookAtTheHistory(t *testing.T) {
	c := New(&History{entries: []string{"old"}})
	c.Paste("draft")
	for _, step := range []struct {
		key  rune
		want string
	}{{tea.KeyUp, "old"}, {tea.KeyUp, "old"}, {tea.KeyDown, "draft"}, {tea.KeyDown, "draft"}} {
		c.Key(tea.KeyPressMsg{Code: step.key})
		assert.Equal(t, step.want, c.Text())
	}
}

func TestTheHistoryFileIsBoundedAndOutlivesDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("\"cut\n"), 0o600))
	h := LoadHistory(path)
	assert.Empty(t, h.entries)
	for n := range 2 * historyEntries {
		h.Add(strconv.Itoa(n) + "\n")
	}
	again := LoadHistory(path)
	require.NoError(t, again.Err)
	assert.Equal(t, h.entries[historyEntries:], again.entries)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, historyEntries, strings.Count(string(data), "\n"))
}
