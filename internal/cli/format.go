package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
)

const (
	unknown = "unknown"
	none    = "none"
	// lineRunes is how much of a long line a summary shows.
	lineRunes = 240
)

func shorten(text string) string {
	count := 0
	for i := range text {
		if count++; count > lineRunes {
			return text[:i] + "…"
		}
	}
	return text
}

func describeCost(micro *int64) string {
	if micro == nil {
		return unknown
	}
	return termtext.Dollars(*micro)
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

func describeCall(call contract.ToolCall) string {
	return shorten(journal.OneLine(call.Name + " " + termtext.Subject(call)))
}
