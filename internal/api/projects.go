package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/projects"
)

func (s *Server) projectRoutes() {
	handle(s, route{id: "listProjects", pattern: "GET /projects", summary: "List your projects"}, s.listProjects)
	handle(s, route{
		id: "createProject", pattern: "POST /projects", summary: "Make a project of a directory on the server",
		status: created, audience: administrators,
	}, s.createProject)
}

func (s *Server) listProjects(ctx context.Context, _ *none) (*body[contract.List[contract.Project]], error) {
	list, err := s.Store.Projects.ListFor(ctx, callerOf(ctx).AccountID)
	return all(mapped(list, viewProject), err)
}

func (s *Server) createProject(ctx context.Context, in *body[contract.NewProject]) (*body[contract.Project], error) {
	p, err := s.Projects.CreateHost(ctx, callerOf(ctx).AccountID, in.Body.Name, in.Body.Path)
	return reply(viewProject(p), err)
}

func viewProject(p projects.Project) contract.Project {
	return contract.Project{ID: p.ID, Name: p.Name, Kind: p.Kind, Path: p.Path, Online: true}
}
