// Package deletions stores the deletions of projects that are under way, and
// makes the writes of their last transaction.
package deletions

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/deletions/internal/query"
)

// ErrNotFound means that a project is not being deleted.
var ErrNotFound = fault.New(fault.NotFound, "deletion_not_found", "the project is not being deleted")

// Deletion is what was asked for, and how far it has come.
type Deletion struct {
	ProjectID   string
	AskedByID   int64
	AskedBy     string
	DeleteFiles bool
	// Paths were confirmed. Kept are those of them that were not removed after all.
	Paths, Kept []string
	// Participants take their steps in order, and the first Acknowledged have.
	Participants []string
	Acknowledged int
	// BlockedBy names what the latest attempt could not get past.
	BlockedBy, Reason string
}

// Refuge is where a person's conversations go.
type Refuge struct {
	AccountID       int64
	ProjectID, Path string
}

// Ref names a conversation.
type Ref struct {
	ID        string
	AccountID int64
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Begin records a deletion, and closes its project to new work.
func (s *Store) Begin(ctx context.Context, d Deletion) error {
	return s.q.Begin(ctx, query.BeginParams{
		ProjectID: d.ProjectID, AskedByID: d.AskedByID, AskedBy: d.AskedBy, DeleteFiles: d.DeleteFiles,
		Paths: append([]string{}, d.Paths...), Participants: d.Participants,
	})
}

// Get returns a project's deletion.
func (s *Store) Get(ctx context.Context, projectID string) (Deletion, error) {
	r, err := s.q.Get(ctx, projectID)
	if db.IsNoRows(err) {
		return Deletion{}, ErrNotFound
	}
	return Deletion{
		ProjectID: r.ProjectID, AskedByID: r.AskedByID, AskedBy: r.AskedBy, DeleteFiles: r.DeleteFiles, Paths: r.Paths, Kept: r.Kept,
		Participants: r.Participants, Acknowledged: int(r.Acknowledged), BlockedBy: r.BlockedBy, Reason: r.Reason,
	}, err
}

// Open returns the ids of the projects that are being deleted.
func (s *Store) Open(ctx context.Context) ([]string, error) { return s.q.Open(ctx) }

// Acknowledge records the step after those that d counts, once.
func (s *Store) Acknowledge(ctx context.Context, d Deletion) error {
	return s.q.Acknowledge(ctx, query.AcknowledgeParams{ProjectID: d.ProjectID, Acknowledged: int32(d.Acknowledged), Kept: append([]string{}, d.Kept...)})
}

// Block records what a deletion waits for.
func (s *Store) Block(ctx context.Context, projectID, by, reason string) error {
	return s.q.Block(ctx, query.BlockParams{ProjectID: projectID, BlockedBy: by, Reason: journal.Printable(reason)})
}

// Stranded names the people, administrators aside, who have no other project.
func (s *Store) Stranded(ctx context.Context, projectID string) ([]string, error) {
	return s.q.Stranded(ctx, projectID)
}

// Busy returns the ids of a project's conversations that run anything, parents first.
func (s *Store) Busy(ctx context.Context, projectID string) ([]string, error) {
	return s.q.Busy(ctx, projectID)
}

// Count counts a project's conversations, without sub-agents.
func (s *Store) Count(ctx context.Context, projectID string) (int, error) {
	count, err := s.q.Count(ctx, projectID)
	return int(count), err
}

// Recent returns the most recently active of those.
func (s *Store) Recent(ctx context.Context, projectID string, limit int) ([]Ref, error) {
	rows, err := s.q.Recent(ctx, query.RecentParams{ProjectID: projectID, MaxRows: int32(limit)})
	refs := make([]Ref, len(rows))
	for i, row := range rows {
		refs[i] = Ref(row)
	}
	return refs, err
}

// Refuges returns one for each person who has conversations in a project, and another project.
func (s *Store) Refuges(ctx context.Context, projectID string) ([]Refuge, error) {
	rows, err := s.q.Refuges(ctx, projectID)
	refuges := make([]Refuge, len(rows))
	for i, row := range rows {
		refuges[i] = Refuge(row)
	}
	return refuges, err
}

// Rebind moves a person's conversations out of a project, with a note for their model.
func (s *Store) Rebind(ctx context.Context, projectID string, to Refuge, note *journal.Input) error {
	payload, _, err := journal.Encode(note)
	if err != nil {
		return err
	}
	return s.q.Rebind(ctx, query.RebindParams{
		ProjectID: projectID, AccountID: to.AccountID, ToID: to.ProjectID, Path: to.Path, NoteID: note.ID, Note: string(payload),
	})
}

// Remove leaves a project's remaining conversations unbound, fails its sub-agents,
// and deletes it with its memberships, rules and places in presets.
func (s *Store) Remove(ctx context.Context, projectID, failure string) error {
	if err := s.q.Unbind(ctx, query.UnbindParams{ProjectID: projectID, Failure: failure}); err != nil {
		return err
	}
	return s.q.Remove(ctx, projectID)
}
