package anthropic

import (
	"strconv"
	"strings"
)

// takesEffort reports whether a model is Claude 4.6 or later. Earlier ones, and
// other vendors' models behind this format, take a budget of tokens.
func takesEffort(id string) bool { return isClaudeFrom(id, 4, 6) }

// BindsThinking reports whether a model is Claude 5.1 or later, which refuses a
// thinking block once anything before it in the request has changed.
func BindsThinking(id string) bool { return isClaudeFrom(id, 5, 1) }

func isClaudeFrom(id string, major, minor int) bool {
	_, name, isClaude := strings.Cut(strings.ToLower(id), "claude-")
	var version []int
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-.@:", r) }) {
		if n, err := strconv.Atoi(word); err == nil && len(word) <= 2 { // a longer number is a date
			version = append(version, n)
		}
	}
	if version == nil {
		return isClaude // a preview, so a recent one
	}
	version = append(version, 0)
	return version[0] > major || version[0] == major && version[1] >= minor
}
