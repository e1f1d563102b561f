// Package goals stores what conversations work towards by themselves. A goal is
// written under its conversation's lock.
package goals

import (
	"context"
	"encoding/json"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/goals/internal/query"
	"github.com/elowend/elowen/plugins/sdk"
)

// ErrNotFound means that a conversation has no goal.
var ErrNotFound = fault.New(fault.NotFound, "goal_not_found", "the conversation has no goal")

// Status says whether a goal is worked on.
type Status string

// The statuses of a goal.
const (
	Draft  Status = "draft"
	Active Status = "active"
	Paused Status = "paused"
	Done   Status = "done"
)

// Goal is a conversation's one goal. Money is in micro-dollars.
type Goal struct {
	ID     string
	Text   string
	Status Status
	// Note says why it is paused, or what was achieved.
	Note     string
	Subgoals []sdk.Subgoal

	Turns, MaxTurns int
	MaxCost         *int64
	// Cost is what the conversation and its sub-agents have spent since the first
	// turn. Unpriced says that part of that is unknown. Neither is saved.
	Cost     int64
	Unpriced bool
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns a conversation's goal.
func (s *Store) Get(ctx context.Context, conversationID string) (Goal, error) {
	found, err := s.Of(ctx, []string{conversationID})
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	return found[conversationID], err
}

// Of returns the goals of those conversations that have one.
func (s *Store) Of(ctx context.Context, conversationIDs []string) (map[string]Goal, error) {
	rows, err := s.q.Of(ctx, conversationIDs)
	found := make(map[string]Goal, len(rows))
	for _, row := range rows {
		r := row.Goal
		g := Goal{ID: r.ID, Text: r.Body, Status: Status(r.Status), Note: r.Note, Turns: int(r.Turns), MaxTurns: int(r.MaxTurns), MaxCost: r.MaxCost}
		if g.Turns > 0 {
			g.Cost, g.Unpriced = row.Cost-r.CostBefore, row.Unpriced > r.UnpricedBefore
		}
		if err := json.Unmarshal(r.Subgoals, &g.Subgoals); err != nil {
			return nil, err
		}
		found[r.ConversationID] = g
	}
	return found, err
}

// Save sets a conversation's goal.
func (s *Store) Save(ctx context.Context, conversationID string, g Goal) error {
	subgoals, err := json.Marshal(g.Subgoals)
	if err != nil {
		return err
	}
	return s.q.Save(ctx, query.SaveParams{
		ConversationID: conversationID, ID: g.ID, Body: journal.Printable(g.Text), Status: string(g.Status), Note: journal.Printable(g.Note),
		Subgoals: string(subgoals), Turns: int32(g.Turns), MaxTurns: int32(g.MaxTurns), MaxCost: g.MaxCost,
	})
}

// Pause pauses a conversation's goal, if it has an active one.
func (s *Store) Pause(ctx context.Context, conversationID, note string) error {
	return s.q.Pause(ctx, query.PauseParams{ConversationID: conversationID, Note: journal.Printable(note)})
}

// Delete reports whether there was a goal to delete.
func (s *Store) Delete(ctx context.Context, conversationID string) (bool, error) {
	deleted, err := s.q.Delete(ctx, conversationID)
	return deleted > 0, err
}

// Active returns the conversations whose goal is active.
func (s *Store) Active(ctx context.Context) ([]string, error) { return s.q.Active(ctx) }
