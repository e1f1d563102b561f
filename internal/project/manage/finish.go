package manage

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/deletions"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// mostAnnounced bounds the conversations that clients hear of one by one. The
// project's own event has them list the rest again.
const mostAnnounced = 200

// finish is the last transaction.
func (s *Service) finish(ctx context.Context, d deletions.Deletion) error {
	ctx = audit.WithActor(ctx, audit.Actor{AccountID: d.AskedByID, Name: d.AskedBy})
	if err := s.leaveSettings(ctx, d.ProjectID); err != nil {
		return err
	}
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		p, err := s.lock(ctx, d.ProjectID)
		if err != nil {
			return err
		}
		for _, step := range []func(context.Context, projects.Project) error{
			func(ctx context.Context, p projects.Project) error { return s.checkNobodyStranded(ctx, p.ID) },
			s.revokeComputer,
			// A stop journals what is queued without a turn, and closes waits, calls and workflows.
			func(ctx context.Context, p projects.Project) error { return s.eachBusy(ctx, p.ID, s.Delegation.Stop) },
			s.tellClients,
			s.rebind,
		} {
			if err := step(ctx, p); err != nil {
				return err
			}
		}
		if err := s.Store.Deletions.Remove(ctx, p.ID, fmt.Sprintf("its project %s was deleted", p.Name)); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, "project.delete", p.Name, audit.Detail{"kind": p.Kind, "deleteFiles": d.DeleteFiles, "paths": d.Paths, "kept": d.Kept})
	})
}

// leaveSettings keeps single sign-on from giving new accounts a project that is gone.
func (s *Service) leaveSettings(ctx context.Context, id string) error {
	current := s.Settings.Current()
	if !slices.Contains(current.SSODefaultProjects, id) {
		return nil
	}
	rest, err := json.Marshal(slices.DeleteFunc(slices.Clone(current.SSODefaultProjects), func(other string) bool { return other == id }))
	if err == nil {
		_, err = s.Settings.Update(ctx, current.Revision, settings.Patch{"ssoDefaultProjects": rest})
	}
	return err
}

func (s *Service) revokeComputer(ctx context.Context, p projects.Project) error {
	if p.Kind != string(sdk.ProjectLocal) {
		return nil
	}
	c, err := s.Store.Computers.Get(ctx, p.ID)
	if err != nil {
		return err
	}
	return s.Projects.Computers.Revoke(ctx, c)
}

func (s *Service) tellClients(ctx context.Context, p projects.Project) error {
	recent, err := s.Store.Deletions.Recent(ctx, p.ID, mostAnnounced)
	if err != nil {
		return err
	}
	s.Store.DB.AfterCommit(ctx, func() {
		for _, c := range recent {
			s.engine.Announce(conversations.Conversation{ID: c.ID, Options: conversations.Options{AccountID: c.AccountID}})
		}
	})
	return s.announce(ctx, p.ID)
}

func (s *Service) rebind(ctx context.Context, p projects.Project) error {
	refuges, err := s.Store.Deletions.Refuges(ctx, p.ID)
	for i := 0; i < len(refuges) && err == nil; i++ {
		err = s.Store.Deletions.Rebind(ctx, p.ID, refuges[i], &journal.Input{
			Source: journal.SourceMove, ID: ids.New(), Quiet: true,
			Text: fmt.Sprintf("The project %s was deleted. The working directory is now %s.", p.Name, refuges[i].Path),
		})
	}
	return err
}
