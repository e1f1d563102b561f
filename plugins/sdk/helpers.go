package sdk

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// ParseRetryAfter reads a Retry-After value: seconds or an HTTP date. A past
// date is zero. For a blank, negative or invalid value the result is false.
func ParseRetryAfter(value string, now time.Time) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour // keeps sums of waits from overflowing
	value = strings.TrimSpace(value)
	if strings.Trim(value, "0123456789.") == "" {
		seconds, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return 0, false
		}
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	return min(max(date.Sub(now), 0), longest), true
}

// IsGitObjectID reports whether a text is 4 to 40 hex digits, and so can be
// neither an option nor a range.
func IsGitObjectID(text string) bool {
	return len(text) >= 4 && len(text) <= 40 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

// ShellQuote makes a text one word of a [Command].
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
