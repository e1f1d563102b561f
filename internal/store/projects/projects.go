// Package projects stores the places in which conversations work, and who may
// work there.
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

// ErrClosed refuses work in a project that is being deleted, or is gone.
var ErrClosed = fault.New(fault.Conflict, "project_closed", "the project is being deleted, or has been: choose another")

// Project is a directory on an execution target.
type Project struct {
	ID   string
	Name string
	Kind string
	Path string
	// OwnerID is set for a personal project and for a computer.
	OwnerID *int64
	// Closed is set once its deletion has begun.
	Closed    bool
	CreatedAt time.Time
}

// OwnedBy reports whether this is an account's personal project or computer.
func (p Project) OwnedBy(accountID int64) bool { return p.OwnerID != nil && *p.OwnerID == accountID }

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// Create adds a project with its first member.
func (s *Store) Create(ctx context.Context, p Project, member int64) (Project, error) {
	var row query.Project
	err := s.db.Tx(ctx, func(ctx context.Context) (err error) {
		row, err = s.q.Create(ctx, query.CreateParams{ID: ids.New(), Name: p.Name, Kind: p.Kind, Path: p.Path, OwnerID: p.OwnerID})
		if err != nil {
			return err
		}
		return s.q.AddMember(ctx, query.AddMemberParams{AccountID: member, ProjectIds: []string{row.ID}})
	})
	if db.Constraint(err) == "projects_name" {
		return Project{}, fault.New(fault.Conflict, "project_exists", "a project named %q exists already", p.Name)
	}
	return Project(row), err
}

// Get returns a project.
func (s *Store) Get(ctx context.Context, id string) (Project, error) {
	row, err := s.q.Get(ctx, id)
	if db.IsNoRows(err) {
		return Project{}, ErrNotFound
	}
	return Project(row), err
}

// Members returns the accounts that may work in a project.
func (s *Store) Members(ctx context.Context, id string) ([]int64, error) { return s.q.Members(ctx, id) }

// List returns every project, oldest first.
func (s *Store) List(ctx context.Context) ([]Project, error) { return many(s.q.List(ctx)) }

// ListFor returns the projects of which an account is a member, oldest first.
func (s *Store) ListFor(ctx context.Context, accountID int64) ([]Project, error) {
	return many(s.q.ListFor(ctx, accountID))
}

// SetMemberships makes an account a member of exactly these projects. It adds
// before it removes.
func (s *Store) SetMemberships(ctx context.Context, accountID int64, projectIDs []string) error {
	projectIDs = append([]string{}, projectIDs...) // nil would be NULL
	return s.db.Batch(ctx, func(ctx context.Context) error {
		if err := s.q.AddMember(ctx, query.AddMemberParams{AccountID: accountID, ProjectIds: projectIDs}); err != nil {
			return err
		}
		return s.q.KeepMemberships(ctx, query.KeepMembershipsParams{AccountID: accountID, ProjectIds: projectIDs})
	})
}

// Memberships returns the ids of each account's projects.
func (s *Store) Memberships(ctx context.Context, accountIDs []int64) (map[int64][]string, error) {
	rows, err := s.q.Memberships(ctx, accountIDs)
	memberships := map[int64][]string{}
	for _, row := range rows {
		memberships[row.AccountID] = append(memberships[row.AccountID], row.ProjectID)
	}
	return memberships, err
}

func many(rows []query.Project, err error) ([]Project, error) {
	list := make([]Project, len(rows))
	for i, row := range rows {
		list[i] = Project(row)
	}
	return list, err
}
