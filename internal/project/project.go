// Package project decides where a conversation works, and gives it the
// executor of that place.
package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// Service places conversations in projects.
type Service struct {
	store  *store.Store
	home   home.Dir
	denied []string
}

// New returns the service. No tool reaches the home's private files, nor the
// further paths in denied.
func New(store *store.Store, dir home.Dir, denied []string) *Service {
	return &Service{store: store, home: dir, denied: append(dir.Private(), denied...)}
}

// Protected lists what no tool may reach.
func (s *Service) Protected() []string { return s.denied }

// CreateHost makes a project of a directory on the server.
func (s *Service) CreateHost(ctx context.Context, accountID int64, name, path string) (projects.Project, error) {
	if name = strings.Join(strings.Fields(name), " "); name == "" {
		return projects.Project{}, fault.New(fault.Invalid, "invalid_project", "a project needs a name")
	}
	path, err := s.realDir(ctx, path)
	if err != nil {
		return projects.Project{}, err
	}
	return s.store.Projects.Create(ctx, name, string(sdk.ProjectHost), path, accountID)
}

// Place is a directory of a project.
type Place struct {
	ProjectID string
	WorkDir   string
}

// Choose completes a place for an account. Without a project it takes the
// innermost that holds the directory, or else the account's first. Only an
// administrator can work outside the project's own directory.
func (s *Service) Choose(ctx context.Context, accountID int64, admin bool, want Place) (Place, error) {
	candidates, err := s.store.Projects.ListFor(ctx, accountID)
	if err != nil {
		return Place{}, err
	}
	if want.ProjectID != "" {
		candidates = slices.DeleteFunc(candidates, func(p projects.Project) bool { return p.ID != want.ProjectID })
	}
	if len(candidates) == 0 {
		return Place{}, projects.ErrNotFound
	}
	chosen := candidates[0]
	if want.WorkDir == "" {
		return Place{ProjectID: chosen.ID, WorkDir: chosen.Path}, nil
	}
	dir, err := s.realDir(ctx, want.WorkDir)
	for _, p := range candidates {
		if contains(p.Path, dir) && (!contains(chosen.Path, dir) || len(p.Path) > len(chosen.Path)) {
			chosen = p
		}
	}
	// One answer for absent and forbidden, which tells nothing of the server.
	if !admin && (err != nil || !contains(chosen.Path, dir)) {
		return Place{}, fault.New(fault.Forbidden, "outside_project", "%q is not a directory of one of your projects", want.WorkDir)
	}
	return Place{ProjectID: chosen.ID, WorkDir: dir}, err
}

// Executor returns a conversation's executor, and the root that it is held to:
// the project's directory, or the working directory if that is elsewhere.
func (s *Service) Executor(c conversations.Claim) (sdk.Executor, string) {
	root := c.WorkDir
	if contains(c.ProjectPath, c.WorkDir) {
		root = c.ProjectPath
	}
	return executor.New(executor.Scope{
		WorkDir: c.WorkDir, Roots: []string{root}, Denied: s.denied, OutputDir: s.home.Outputs(c.ID), Path: c.SearchPath,
	}), root
}

// realDir resolves the path of an existing directory that tools may use.
func (s *Service) realDir(ctx context.Context, path string) (string, error) {
	refuse := func(why any) error {
		return fault.New(fault.Invalid, "invalid_directory", "cannot work in %q: %v", path, why)
	}
	if !filepath.IsAbs(path) {
		return "", refuse("the path is not absolute")
	}
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", refuse(pathErr.Err)
	} else if err != nil || !info.IsDir() {
		return "", refuse("it is not a directory")
	}
	guard := executor.New(executor.Scope{WorkDir: path, Roots: []string{path}, Denied: s.denied})
	resolved, err := guard.Resolve(ctx, path)
	if err != nil {
		return "", refuse(err)
	}
	return resolved, nil
}

func contains(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}
