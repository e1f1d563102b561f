package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
)

const (
	unknown = "unknown"
	none    = "none"
	// lineRunes is how much of a long line a summary shows.
	lineRunes = 240
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func shorten(text string) string {
	count := 0
	for i := range text {
		if count++; count > lineRunes {
			return text[:i] + "…"
		}
	}
	return text
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\n", "\n  ")
}

// dollars writes micro-dollars in full, so that no cost is rounded to zero.
func dollars(micro int64) string {
	fraction := fmt.Sprintf("%06d", micro%1e6)
	return fmt.Sprintf("$%d.%s%s", micro/1e6, fraction[:2], strings.TrimRight(fraction[2:], "0"))
}

func describeCost(micro *int64) string {
	if micro == nil {
		return unknown
	}
	return dollars(*micro)
}

func describeTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

func describeLimit(tokens int) string {
	if tokens == 0 {
		return unknown
	}
	return strconv.Itoa(tokens)
}

func describeUsage(u contract.Usage) string {
	return fmt.Sprintf("%d tokens in (%d cached), %d out, cost %s", u.Input+u.CacheRead+u.CacheWrite, u.CacheRead, u.Output, describeCost(u.Cost))
}

// describeCall names a call by the argument that says most about it.
func describeCall(call contract.ToolCall) string {
	subject := call.RawArguments
	for _, name := range []string{"command", "pattern", "file_path", "path", "id", "task", "nodesFile", "workflowId"} {
		if subject == "" {
			_ = json.Unmarshal(call.Arguments[name], &subject) // absent, or not text
		}
	}
	if subject == "" && len(call.Arguments) > 0 {
		subject = compactJSON(call.Arguments)
	}
	return shorten(oneLine(call.Name + " " + subject))
}

func describeRule(rule contract.Rule) string {
	if rule.Command == "" {
		return rule.Action + " " + rule.Tool
	}
	return fmt.Sprintf("%s %s %q", rule.Action, rule.Tool, rule.Command)
}

// compactJSON is for values that came from JSON, and so cannot fail to encode.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
