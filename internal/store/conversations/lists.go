package conversations

import (
	"context"
	"math"
	"time"

	"github.com/elowend/elowen/internal/store/conversations/internal/query"
)

// Summary is what a list adds to a conversation. It covers its sub-agents too.
type Summary struct {
	ID string
	// Owner is the account's name.
	Owner string
	// Tokens and Cost are since the owner's last reset. Cost leaves out what is Unpriced.
	Tokens, Cost int64
	Unpriced     bool

	OpenWaits     int32
	PlanSubmitted bool
	// RecoveringWorkflows have a node that was resumed after a crash, and has yet to finish a step.
	RecoveringWorkflows int32
}

// Summaries returns those of some conversations, from one query.
func (s *Store) Summaries(ctx context.Context, ids []string) (map[string]Summary, error) {
	rows, err := s.q.Summaries(ctx, ids)
	summaries := make(map[string]Summary, len(rows))
	for _, row := range rows {
		summaries[row.ID] = Summary(row)
	}
	return summaries, err
}

// ByTokens is [Store.List] for every account, most [Summary.Tokens] first. Those
// of the previous page's last item take the place of its time.
func (s *Store) ByTokens(ctx context.Context, page Page, beforeTokens int64) ([]Conversation, error) {
	if page.BeforeID == "" {
		beforeTokens = math.MaxInt64
	}
	rows, err := s.q.ByTokens(ctx, query.ByTokensParams{
		WorkDir: page.WorkDir, PinnedOnly: page.PinnedOnly, Statuses: append([]string{}, page.Statuses...),
		BeforeTokens: beforeTokens, BeforeID: page.BeforeID, MaxRows: int32(page.Limit),
	})
	return fromRows(rows), err
}

// PruneEmpty deletes and returns up to limit empty conversations that have been
// left alone for so long. One that has an upload is about to be written to.
func (s *Store) PruneEmpty(ctx context.Context, idle time.Duration, limit int) ([]Conversation, error) {
	rows, err := s.q.PruneEmpty(ctx, query.PruneEmptyParams{IdleSeconds: idle.Seconds(), MaxRows: int32(limit)})
	return fromRows(rows), err
}
