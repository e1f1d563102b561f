// Package artifacts stores the file work that commits have made due. Deleting a
// conversation or an attachment adds its own intents, by a trigger.
package artifacts

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/artifacts/internal/query"
)

// Server is the target of the intents that are for no computer.
const Server = ""

const page = 128

// Intent is to remove what a conversation has stored on one target.
type Intent struct {
	ID             int64
	AccountID      int64
	ConversationID string
	// Whole is set if the conversation is gone. Otherwise only outputs of at least Age go.
	Whole bool
	// Name, if set, is the only output that goes.
	Name string
	// Age needs no clock to agree with the database's.
	Age time.Duration
	// Path, if set, is all that goes: an attachment's file, unless it is still Referred to.
	Path     string
	Referred bool
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// IntendClear has a conversation's outputs so far removed from all its targets,
// unless another of its family may refer to them.
func (s *Store) IntendClear(ctx context.Context, conversationID string) error {
	return s.q.IntendClear(ctx, conversationID)
}

// IntendLeaving comes before a move to a project. If that is on another target, it
// has the plan removed from the present one.
func (s *Store) IntendLeaving(ctx context.Context, conversationID, projectID string) error {
	return s.q.IntendLeaving(ctx, query.IntendLeavingParams{ConversationID: conversationID, ProjectID: projectID})
}

// Targets returns those that have intents.
func (s *Store) Targets(ctx context.Context) ([]string, error) { return s.q.Targets(ctx) }

// Due returns the next page of a target's intents, oldest first.
func (s *Store) Due(ctx context.Context, target string, after int64) ([]Intent, error) {
	rows, err := s.q.Due(ctx, query.DueParams{ComputerID: target, After: after, MaxRows: page})
	intents := make([]Intent, len(rows))
	for i, r := range rows {
		intents[i] = Intent{r.ID, r.AccountID, r.ConversationID, r.Whole, r.Name, time.Duration(r.AgeSeconds * float64(time.Second)), r.Path, r.Referred}
	}
	return intents, err
}

// Done forgets an intent that has been carried out.
func (s *Store) Done(ctx context.Context, id int64) error { return s.q.Done(ctx, id) }

// Drop forgets the intents of a computer that will not come back.
func (s *Store) Drop(ctx context.Context, computerID string) error { return s.q.Drop(ctx, computerID) }
