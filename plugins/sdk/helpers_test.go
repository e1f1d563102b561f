package sdk_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk"
)

func TestParseRetryAfter(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"0": 0, " 7 ": 7 * time.Second, "1.5": 1500 * time.Millisecond, strings.Repeat("9", 30): 365 * 24 * time.Hour,
		"Tue, 01 Jan 2030 00:01:00 GMT": time.Minute, "Mon, 01 Jan 2001 00:00:00 GMT": 0,
	} {
		got, ok := sdk.ParseRetryAfter(value, now)
		assert.True(t, ok, value)
		assert.Equal(t, want, got, value)
	}
	for _, value := range []string{"", " ", "-1", "soon", "NaN", "Inf", "1e3", "0x10", ".", "1.2.3"} {
		_, ok := sdk.ParseRetryAfter(value, now)
		assert.False(t, ok, value)
	}
}

func TestIsGitObjectID(t *testing.T) {
	forty := "0123456789abcdef0123456789ABCDEF01234567"
	for text, want := range map[string]bool{"abcd": true, forty: true, "abc": false, forty + "0": false, "abcd..abce": false, "-abcd": false, "abcd\n": false, "": false} {
		assert.Equal(t, want, sdk.IsGitObjectID(text), text)
	}
}

func TestShellQuoteKeepsTextText(t *testing.T) {
	const text = "it's $(echo no) `a` \"b\" \\ *\n"
	output, err := exec.Command("sh", "-c", "printf %s "+sdk.ShellQuote(text)).Output()
	require.NoError(t, err)
	assert.Equal(t, text, string(output))
}
