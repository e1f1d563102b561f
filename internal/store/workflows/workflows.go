// Package workflows stores graphs of tasks, and how far each has come.
package workflows

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows/internal/query"
)

// ErrNotFound means that a workflow is absent, or another conversation's.
var ErrNotFound = fault.New(fault.NotFound, "workflow_not_found", "there is no such workflow")

// Workflow is a graph without its nodes.
type Workflow struct {
	ID             string
	ConversationID string
	Title          string
	Status         delegations.Status
	// Generation counts its runs. A write of an earlier one changes nothing.
	Generation int
	// Steps counts how often it has advanced.
	Steps int64
	// ForkSeq is the entry before which nodes that fork inherit the conversation.
	ForkSeq    int64
	Unattended bool
	// ByPerson is set when a person, not a model, began the latest run.
	ByPerson  bool
	CreatedAt time.Time
	EndedAt   *time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create adds a running workflow.
func (s *Store) Create(ctx context.Context, w Workflow) error {
	return s.q.Create(ctx, query.CreateParams{
		ID: w.ID, ConversationID: w.ConversationID, Title: w.Title, ForkSeq: w.ForkSeq, Unattended: w.Unattended, ByPerson: w.ByPerson,
	})
}

// Get returns a workflow.
func (s *Store) Get(ctx context.Context, id string) (Workflow, error) {
	row, err := s.q.Get(ctx, id)
	if db.IsNoRows(err) {
		return Workflow{}, ErrNotFound
	}
	return fromRow(row), err
}

// OfConversation returns a conversation's workflows, oldest first.
func (s *Store) OfConversation(ctx context.Context, conversationID string, onlyRunning bool) ([]Workflow, error) {
	return many(s.q.OfConversation(ctx, query.OfConversationParams{ConversationID: conversationID, OnlyRunning: onlyRunning}))
}

// OfAccount returns an account's workflows before an id, or for "" the latest.
func (s *Store) OfAccount(ctx context.Context, accountID int64, before string, limit int) ([]Workflow, error) {
	return many(s.q.OfAccount(ctx, query.OfAccountParams{AccountID: accountID, Before: before, MaxRows: int32(limit)}))
}

// Running returns the ids of the workflows that have not ended.
func (s *Store) Running(ctx context.Context) ([]string, error) { return s.q.Running(ctx) }

// TakeStep reports whether the workflow has neither advanced nor ended since w was
// read, and then counts the step. A daemon that was paused and replaced takes none.
func (s *Store) TakeStep(ctx context.Context, w Workflow) (bool, error) {
	taken, err := s.q.TakeStep(ctx, query.TakeStepParams{ID: w.ID, Steps: w.Steps, Generation: int32(w.Generation)})
	return taken > 0, err
}

// End closes a workflow's run.
func (s *Store) End(ctx context.Context, w Workflow, status delegations.Status) error {
	return s.q.End(ctx, query.EndParams{ID: w.ID, Generation: int32(w.Generation), Status: string(status)})
}

// Resume begins the run after w's, with its unfinished nodes pending again. It
// reports false, and changes nothing, unless that run failed or was stopped.
func (s *Store) Resume(ctx context.Context, w Workflow) (bool, error) {
	resumed, err := s.q.Resume(ctx, query.ResumeParams{ID: w.ID, Generation: int32(w.Generation), Unattended: w.Unattended, ByPerson: w.ByPerson})
	if err != nil || resumed == 0 {
		return false, err
	}
	return true, s.q.ResetUnfinished(ctx, w.ID)
}

func many(rows []query.Workflow, err error) ([]Workflow, error) {
	list := make([]Workflow, len(rows))
	for i, row := range rows {
		list[i] = fromRow(row)
	}
	return list, err
}

func fromRow(r query.Workflow) Workflow {
	return Workflow{
		ID: r.ID, ConversationID: r.ConversationID, Title: r.Title, Status: delegations.Status(r.Status), Generation: int(r.Generation),
		Steps: r.Steps, ForkSeq: r.ForkSeq, Unattended: r.Unattended, ByPerson: r.ByPerson, CreatedAt: r.CreatedAt, EndedAt: r.EndedAt,
	}
}
