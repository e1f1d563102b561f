package project

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// Locate is [Service.Choose] for a directory that must exist. One on an offline
// computer is taken on trust.
func (s *Service) Locate(ctx context.Context, owner accounts.Account, want Place) (Place, error) {
	place, err := s.Choose(ctx, owner.ID, owner.Admin, want)
	if err != nil || want.WorkDir == "" {
		return place, err
	}
	probe := conversations.Conversation{ID: ids.New(), Options: conversations.Options{AccountID: owner.ID, ProjectID: place.ProjectID, WorkDir: place.WorkDir}}
	if err := s.CheckDir(ctx, owner, probe, place.WorkDir); !errors.Is(err, remote.ErrOffline) {
		return place, err
	}
	return place, nil
}

// Online reports whether an account's tools can run in a project now.
func (s *Service) Online(ctx context.Context, p projects.Project, admin bool) bool {
	switch {
	case p.Closed:
		return false
	case isComputer(p):
		return s.Computers.Online(p.ID)
	}
	return admin && p.Kind == string(sdk.ProjectHost) || s.Sandboxes.Online(ctx, p.ID)
}
