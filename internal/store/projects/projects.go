// Package projects stores the places in which conversations work.
package projects

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/projects/internal/query"
)

// ErrNotFound means that a project is absent, or that the account is no member.
var ErrNotFound = fault.New(fault.NotFound, "project_not_found", "there is no such project")

// Project is a directory on an execution target.
type Project struct {
	ID        string
	Name      string
	Kind      string
	Path      string
	CreatedAt time.Time
}

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// Create adds a project with its first member.
func (s *Store) Create(ctx context.Context, name, kind, path string, member int64) (Project, error) {
	var row query.Project
	err := s.db.Tx(ctx, func(ctx context.Context) (err error) {
		if row, err = s.q.Create(ctx, query.CreateParams{ID: ids.New(), Name: name, Kind: kind, Path: path}); err != nil {
			return err
		}
		return s.q.AddMember(ctx, query.AddMemberParams{AccountID: member, ProjectID: row.ID})
	})
	if db.Constraint(err) == "projects_name" {
		return Project{}, fault.New(fault.Conflict, "project_exists", "a project named %q exists already", name)
	}
	return Project(row), err
}

// ListFor returns the projects of which an account is a member, oldest first.
func (s *Store) ListFor(ctx context.Context, accountID int64) ([]Project, error) {
	rows, err := s.q.ListFor(ctx, accountID)
	list := make([]Project, len(rows))
	for i, row := range rows {
		list[i] = Project(row)
	}
	return list, err
}
