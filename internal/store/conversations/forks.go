package conversations

import (
	"cmp"
	"context"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/conversations/internal/query"
)

// FamilyID names what a conversation shares with its forks and all their
// sub-agents: a directory of stored files, and a prompt cache.
func (c Conversation) FamilyID() string { return cmp.Or(c.Family, c.RootID()) }

// PlanFile names the copy of its plan in that directory, as plan_file does in SQL.
func (c Conversation) PlanFile() string {
	if c.Family == "" {
		return "plan.md"
	}
	return "plan-" + c.ID + ".md"
}

// Fork adds a conversation with the place, model and mode of a locked one, and
// returns its id. The same transaction must add so many entries.
func (s *Store) Fork(ctx context.Context, source Conversation, title string, entries int) (string, error) {
	id := ids.New()
	return id, s.q.Fork(ctx, query.ForkParams{ID: id, SourceID: source.ID, FamilyID: source.FamilyID(), Title: title, Entries: int64(entries)})
}
