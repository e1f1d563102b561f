// Package manage creates and deletes projects, with one set of rights for the
// routes and for the model's tool.
package manage

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/singleflight"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/sweep"
	"github.com/elowend/elowen/internal/turn"
	"github.com/elowend/elowen/plugins/sdk"
)

const maxNameRunes = 120

var errNotAdmin = fault.New(fault.Forbidden, "admin_required", "only an administrator can do this")

// Service changes the set of projects.
type Service struct {
	turn.Config
	engine *turn.Engine
	people *people.Service

	deleter  *sweep.Sweeper
	attempts singleflight.Group
}

// New returns the service of an engine's projects.
func New(engine *turn.Engine, people *people.Service) *Service {
	s := &Service{Config: engine.Config, engine: engine, people: people}
	s.deleter = sweep.New(s.Logger, s.Store.Deletions.Open, func(ctx context.Context, id string) error {
		_, err := s.attempt(ctx, id)
		return err
	})
	return s
}

// Run takes deletions to their end, until ctx ends.
func (s *Service) Run(ctx context.Context) { s.deleter.Run(ctx) }

// Create makes a personal project or, for an administrator, one of a directory on the server.
func (s *Service) Create(ctx context.Context, who accounts.Account, name string, kind sdk.ProjectKind, path string) (projects.Project, error) {
	invalid := func(why string) (projects.Project, error) {
		return projects.Project{}, fault.New(fault.Invalid, "invalid_project", "%s", why)
	}
	switch name = journal.OneLine(journal.Printable(name)); {
	case name == "" || utf8.RuneCountInString(name) > maxNameRunes:
		return invalid("a project needs a name, of at most 120 characters")
	case kind == sdk.ProjectManaged && path != "":
		return invalid("a managed project takes no path")
	case kind == sdk.ProjectManaged:
		return s.people.CreatePersonalProject(ctx, who.ID, name)
	case kind != sdk.ProjectHost:
		return invalid("the kind is host or managed: a computer becomes a project when `elowen connect` runs on it")
	case !who.Admin:
		return projects.Project{}, errNotAdmin
	}
	return s.Projects.CreateHost(ctx, who.ID, name, path)
}

// deletable returns a project that is an account's to delete: its own, or any
// for an administrator.
func (s *Service) deletable(ctx context.Context, who accounts.Account, id string) (projects.Project, error) {
	p, err := s.Store.Projects.Get(ctx, id)
	if err != nil || who.Admin || p.OwnedBy(who.ID) {
		return p, err
	}
	members, err := s.Store.Projects.Members(ctx, id)
	if slices.Contains(members, who.ID) {
		return p, errNotAdmin
	}
	return p, cmp.Or[error](err, projects.ErrNotFound)
}
