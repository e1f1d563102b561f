package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

func (s *Server) projectRoutes() {
	handle(s, route{id: "listProjects", pattern: "GET /projects", summary: "List your projects"}, s.listProjects)
	handle(s, route{
		id: "createProject", pattern: "POST /projects", status: created,
		summary: "Make a personal project or, as an administrator, a project of a directory on the server",
	}, s.createProject)
	s.projectDeletionRoutes()
}

type projectFilter struct {
	All bool `query:"all" doc:"For administrators: also those of which you are no member."`
}

func (s *Server) listProjects(ctx context.Context, in *projectFilter) (*body[contract.List[contract.Project]], error) {
	who := callerOf(ctx)
	list, err := s.Store.Projects.ListFor(ctx, who.AccountID)
	if in.All && !who.Admin {
		return nil, errNotAdmin
	} else if in.All {
		list, err = s.Store.Projects.List(ctx)
	}
	return all(mapped(list, func(p projects.Project) contract.Project { return s.viewProject(ctx, p) }), err)
}

func (s *Server) createProject(ctx context.Context, in *body[contract.NewProject]) (*body[contract.Project], error) {
	who, err := s.account(ctx)
	if err != nil {
		return nil, err
	}
	p, err := s.Manager.Create(ctx, who, in.Body.Name, sdk.ProjectKind(in.Body.Kind), in.Body.Path)
	return reply(s.viewProject(ctx, p), err)
}

func (s *Server) viewProject(ctx context.Context, p projects.Project) contract.Project {
	return contract.Project{
		ID: p.ID, Name: p.Name, Kind: p.Kind, Path: p.Path, Personal: p.OwnerID != nil,
		Online: s.Projects.Online(ctx, p, callerOf(ctx).Admin), Deleting: p.Closed,
	}
}
