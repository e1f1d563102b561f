package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// ErrShared refuses to remove a directory in which another project works.
var ErrShared = errors.New("still in use")

// Tree returns the directory that holds a project's files, on the server or on its computer.
func (s *Service) Tree(p projects.Project) string {
	if p.Kind != string(sdk.ProjectManaged) {
		return p.Path
	}
	home, err := filepath.EvalSymlinks(string(s.home))
	inside, _ := filepath.Rel(string(s.home), s.home.ProjectFiles(p.ID))
	if err != nil {
		return s.home.ProjectFiles(p.ID)
	}
	return filepath.Join(home, inside)
}

// CheckTree says why a path of a project cannot be removed, if it cannot.
func (s *Service) CheckTree(ctx context.Context, p projects.Project, path string) error {
	return s.onTree(ctx, p, remote.Removal{Tree: path, Check: true})
}

// RemoveTree deletes a path of a project, which a person has confirmed.
func (s *Service) RemoveTree(ctx context.Context, p projects.Project, path string) error {
	return s.onTree(ctx, p, remote.Removal{Tree: path})
}

func (s *Service) onTree(ctx context.Context, p projects.Project, removal remote.Removal) error {
	scope := executor.Scope{Roots: []string{removal.Tree}}
	switch sdk.ProjectKind(p.Kind) {
	case sdk.ProjectLocal:
		peer, err := s.Computers.Reach(ctx, p.ID)
		if err != nil {
			return err
		}
		removal.Scope = remote.Scope{Root: removal.Tree, Outputs: p.ID}
		return peer.Remove(ctx, removal)
	case sdk.ProjectHost:
		all, err := s.store.Projects.List(ctx)
		if err != nil {
			return err
		}
		for _, other := range all {
			if other.ID != p.ID && other.Kind == p.Kind && contains(removal.Tree, other.Path) {
				return fmt.Errorf("%s: it holds the project %s, and is %w", removal.Tree, other.Name, ErrShared)
			}
		}
		scope.Denied = s.denied
	case sdk.ProjectManaged:
	}
	return removal.On(executor.New(scope))
}
