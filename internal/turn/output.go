package turn

import (
	"context"
	"fmt"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	previewRunes = 2000
	// longLine is the length from which paging by lines no longer helps.
	longLine = 10_000
)

// inlineText is what the model gets of a result. One over the inline limit is
// stored on the execution target, byte for byte, or kept whole if that fails.
func (c *call) inlineText(result sdk.Result) string {
	text, partial := result.Text, ""
	if result.Partial {
		partial = "\n[Partial: the output went on beyond what could be captured.]"
	}
	if strings.TrimSpace(text) == "" && len(result.Images) == 0 {
		return "(no output)"
	}
	if len(text) <= c.InlineLimit() || result.ResultID != "" {
		return text + partial
	}
	preview, err := storeLarge(c.run.writing, c.place.Executor, fmt.Sprintf("call-%s-%d-%d.txt", c.run.ID, c.ReplySeq, c.Ordinal), text)
	if err != nil {
		c.run.Logger.Warn("a large result stays inline", "conversation", c.run.ID, "error", err)
		return text + partial
	}
	return preview + partial
}

// storeLarge keeps a text as a file, and returns what stands in for it.
func storeLarge(ctx context.Context, executor sdk.Executor, name, text string) (string, error) {
	path, err := executor.StoreOutput(ctx, name, []byte(text))
	advice := "Page through it with Read (offset, limit), or search it with Grep."
	if longest := longestLine(text); longest > longLine {
		advice += fmt.Sprintf(" Its longest line has %d bytes, so cut that with a command such as head -c or jq.", longest)
	}
	return fmt.Sprintf("[The output has %d bytes and is stored in %s\n%s It begins:]\n%s", len(text), path, advice, journal.FirstRunes(text, previewRunes)), err
}

func longestLine(text string) (longest int) {
	for line := range strings.Lines(text) {
		longest = max(longest, len(line))
	}
	return longest
}
