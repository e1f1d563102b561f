package turn

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/goal"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/goals"
)

// leastSummarised is the fewest bytes of a conversation that are worth a summary.
const leastSummarised = 2000

//go:embed summary.md
var summaryPrompt string

// summarise replaces the items before tail with a model's summary of them. One
// that fails, is empty or is no shorter moves nothing.
func (r *run) summarise(ctx context.Context, tail, window int, guidance string) (shrank bool, err error) {
	head, keepFrom := r.items[:tail], r.items[tail].seq
	kept, err := r.keptThroughSummary(window * bytesPerToken / 8)
	if err != nil {
		return false, err
	}
	// The rest of the window is for the summary, and for what the estimate misses.
	reply, err := r.askForSummary(ctx, head, window*bytesPerToken*6/10, guidance)
	r.summaryError = err
	if failure, ok := errors.AsType[*door.Error](err); ok {
		r.Logger.Warn("a summary failed", "conversation", r.ID, "kind", failure.Cause.Kind)
		return false, nil
	} else if err != nil {
		return false, err
	}
	compaction := &journal.Compaction{Summary: strings.TrimSpace(reply.Text(journal.BlockText)), KeepFrom: keepFrom, Kept: kept, Usage: reply.Usage}
	if compaction.Summary == "" || reply.Finish == journal.FinishFiltered || newItem(0, compaction).tokens >= tokensOf(head) {
		return false, nil
	}
	if err := r.stage(compaction); err != nil {
		return false, err
	}
	// Instructions that came with the summarised messages are read again.
	if err := r.stageFreshSetup(*r.state.Setup, journal.SetupCompaction); err != nil {
		return true, err
	}
	tokens := r.requestTokens()
	r.stageLedger(func(ctx context.Context) error { return r.Store.Conversations.SetContextTokens(ctx, r.ID, tokens) })
	return true, nil
}

// keptThroughSummary is the goal, and up to planBytes of the plan.
func (r *run) keptThroughSummary(planBytes int) (kept []string, err error) {
	if text := r.plan.text; len(text) > planBytes {
		kept = append(kept, "<plan>\n"+strings.ToValidUTF8(text[:planBytes], "")+"\n[The plan's file has the rest.]\n</plan>")
	} else if text != "" {
		kept = append(kept, "<plan>\n"+text+"\n</plan>")
	}
	g, err := r.readGoal()
	if g.Status == goals.Active || g.Status == goals.Paused {
		kept = append(kept, goal.Describe(g))
	}
	return kept, err
}

// askForSummary shows the model about limit bytes of head. The window may be a
// guess, so it shows half as much for as long as the provider finds it too long.
func (r *run) askForSummary(ctx context.Context, head []item, limit int, guidance string) (*journal.Reply, error) {
	if guidance != "" {
		guidance = " The person's guidance for it: " + guidance
	}
	for {
		text := plainText(head, limit)
		reply, err := r.complete(ctx, door.Request{Purpose: "compaction", Body: door.OneMessage(summaryPrompt, text+guidance)}, new(int))
		failure, ok := errors.AsType[*door.Error](err)
		if limit = min(limit, len(text)) / 2; !ok || failure.Cause.Kind != provider.KindOverflow || limit < leastSummarised {
			return reply, err
		}
	}
}

// plainText writes messages out for a summary, in about limit bytes. The longest
// lose their middles first.
func plainText(items []item, limit int) string {
	parts := make([]string, len(items))
	for i, it := range items {
		parts[i] = describe(it.payload)
	}
	each := fairShare(parts, limit)
	for i, part := range parts {
		if len(part) > each {
			parts[i] = strings.ToValidUTF8(part[:each*2/3]+" […] "+part[len(part)-each/3:], "")
		}
	}
	return "<conversation>\n" + strings.Join(parts, "\n\n") + "\n</conversation>\n\nWrite the summary."
}

// fairShare is the greatest length to which the parts can be cut and fit limit.
func fairShare(parts []string, limit int) int {
	lengths := make([]int, len(parts))
	for i, part := range parts {
		lengths[i] = len(part)
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := limit / (len(lengths) - i); length > share {
			return share
		}
		limit -= length
	}
	return lengths[len(lengths)-1]
}

func describe(payload journal.Payload) string {
	switch p := payload.(type) {
	case *journal.Compaction:
		return "Summary of what came before: " + p.Summary
	case *journal.Input:
		bare := journal.Input{Source: p.Source, About: p.About, Text: p.Text, Attachments: p.Attachments}
		return "Person: " + strings.Join(inputTexts(&bare), "\n")
	case *journal.Result:
		return "Result: " + p.Text
	case *journal.Reply:
		var text strings.Builder
		text.WriteString("Agent: " + p.Text(journal.BlockText))
		for _, call := range p.Calls() {
			fmt.Fprintf(&text, "\nCalls %s %s", call.Name, call.Arguments)
		}
		return text.String()
	}
	return ""
}
