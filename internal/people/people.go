// Package people decides who has an account, and what it is granted. Every
// change takes one lock first, so the rules that span rows hold under any race:
// an administrator remains, and a person who is not one has a project.
package people

import (
	"context"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/projects"
)

var (
	// ErrLastAdmin refuses to leave the instance without an administrator.
	ErrLastAdmin = fault.New(fault.Conflict, "last_admin", "that would leave the instance without an administrator")
	// ErrNoProject refuses to leave a person with nowhere to work.
	ErrNoProject = fault.New(fault.Invalid, "project_required",
		"a person who is not an administrator needs a project: choose existing ones, or a new personal one")
)

// Service changes accounts and presets. The context's actor goes in the audit log.
type Service struct {
	store    *store.Store
	settings *settings.Service
	events   *events.Hub
}

// New returns the service.
func New(store *store.Store, settings *settings.Service, events *events.Hub) *Service {
	return &Service{store: store, settings: settings, events: events}
}

// Grants is a choice of grants. A nil list makes no choice.
type Grants struct {
	Tools, Plugins, Models []string
	ProjectIDs             []string
}

func (g Grants) chooses() bool {
	return g.Tools != nil || g.Plugins != nil || g.Models != nil || g.ProjectIDs != nil
}

func (g Grants) applyTo(account *accounts.Account) {
	for target, chosen := range map[*[]string][]string{&account.Tools: g.Tools, &account.Plugins: g.Plugins, &account.Models: g.Models} {
		if chosen != nil {
			*target = chosen
		}
	}
}

// validate refuses malformed lists and unknown projects.
func (s *Service) validate(ctx context.Context, g Grants) error {
	for name, list := range map[string]access.Grants{"tools": g.Tools, "plugins": g.Plugins, "models": g.Models} {
		if err := list.Validate(); err != nil {
			return fault.New(fault.Invalid, "invalid_grants", "the list of %s is malformed: %v", name, err)
		}
	}
	existing, err := s.store.Projects.List(ctx)
	if err != nil {
		return err
	}
	for _, id := range g.ProjectIDs {
		if !slices.ContainsFunc(existing, func(p projects.Project) bool { return p.ID == id }) {
			return fault.New(fault.Invalid, "unknown_project", "there is no project with the id %q", id)
		}
	}
	return nil
}

// change runs one transaction under the lock that all changes share.
func (s *Service) change(ctx context.Context, apply func(context.Context) error) error {
	return s.store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := s.store.Settings.Lock(ctx); err != nil {
			return err
		}
		return apply(ctx)
	})
}

// checkAnAdminRemains comes after a change, which its error then undoes.
func (s *Service) checkAnAdminRemains(ctx context.Context) error {
	_, err := s.store.Accounts.FirstAdmin(ctx)
	if errors.Is(err, accounts.ErrNotFound) {
		return ErrLastAdmin
	}
	return err
}

// record checks that an account has a project if it needs one, and audits how
// it now stands.
func (s *Service) record(ctx context.Context, action string, a accounts.Account) error {
	memberships, err := s.store.Projects.Memberships(ctx, []int64{a.ID})
	if err != nil {
		return err
	}
	if a.Kind == accounts.Person && !a.Admin && len(memberships[a.ID]) == 0 {
		return ErrNoProject
	}
	return s.store.Audit.Record(ctx, action, a.Username, audit.Detail{
		"kind": a.Kind, "admin": a.Admin, "disabled": a.Disabled, "monthlyCap": a.MonthlyCap, "presetId": a.PresetID,
		"tools": a.Tools, "plugins": a.Plugins, "models": a.Models, "projectIds": memberships[a.ID],
	})
}

// recheck has an account's open streams check their credentials and grants
// again, once the change has committed.
func (s *Service) recheck(ctx context.Context, accountID int64) {
	s.store.DB.AfterCommit(ctx, func() { s.events.Publish(events.Credentials(accountID), events.Revoked{}) })
}
