// Package processes records running commands, so that the next daemon can end
// those that a dead one left.
package processes

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/processes/internal/query"
)

// Process is one running command.
type Process struct {
	ID             string
	ConversationID string
	Command        string
	Mode           string
	PID            int
	// StartTime tells this process from a later one with the same PID.
	StartTime int64
	StartedAt time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Save adds a process, or changes its mode.
func (s *Store) Save(ctx context.Context, p Process) error {
	return s.q.Save(ctx, query.SaveParams{
		ID: p.ID, ConversationID: p.ConversationID, Command: journal.Printable(p.Command), Mode: p.Mode,
		Pid: int32(p.PID), StartTime: p.StartTime, StartedAt: p.StartedAt,
	})
}

// Delete forgets a process.
func (s *Store) Delete(ctx context.Context, id string) error { return s.q.Delete(ctx, id) }

// List returns every recorded process, oldest first.
func (s *Store) List(ctx context.Context) ([]Process, error) {
	rows, err := s.q.List(ctx)
	list := make([]Process, len(rows))
	for i, r := range rows {
		list[i] = Process{
			ID: r.ID, ConversationID: r.ConversationID, Command: r.Command, Mode: r.Mode,
			PID: int(r.Pid), StartTime: r.StartTime, StartedAt: r.StartedAt,
		}
	}
	return list, err
}
