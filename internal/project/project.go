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
	"sync"

	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/sandbox"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// Service places conversations in projects.
type Service struct {
	store  *store.Store
	home   home.Dir
	denied []string
	untidy chan struct{}
	kinds  sync.Map // of sdk.ProjectKind, by project

	// These are set in the daemon. A runner reaches them through that.
	Computers *computer.Hub
	Sandboxes *sandbox.Pool
	// AlsoTidy removes what others keep for deleted conversations, in [Service.Tidy].
	AlsoTidy func(context.Context)
}

// New returns the service. No tool reaches the home's private files, nor the
// further paths in denied.
func New(store *store.Store, dir home.Dir, denied []string) *Service {
	return &Service{store: store, home: dir, denied: append(dir.Private(), denied...), untidy: make(chan struct{}, 1)}
}

// CreateHost makes a project of a directory on the server.
func (s *Service) CreateHost(ctx context.Context, accountID int64, name, path string) (projects.Project, error) {
	path, err := s.realDir(ctx, path)
	if err != nil {
		return projects.Project{}, err
	}
	project := projects.Project{Name: name, Kind: string(sdk.ProjectHost), Path: path}
	err = s.store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := s.store.Settings.Lock(ctx); err != nil { // as every change of memberships does
			return err
		}
		if project, err = s.store.Projects.Create(ctx, project, accountID); err != nil {
			return err
		}
		return s.store.Audit.Record(ctx, "project.create", name, audit.Detail{"kind": project.Kind, "path": path})
	})
	if err == nil {
		s.Sandboxes.Review(context.WithoutCancel(ctx)) // one around the directory must no longer see it
	}
	return project, err
}

// Place is a directory of a project.
type Place struct {
	ProjectID string
	WorkDir   string
	// Otherwise, in a wish, is the project for a directory that none holds.
	Otherwise string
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
	if candidates = slices.DeleteFunc(candidates, func(p projects.Project) bool { return p.Closed }); len(candidates) == 0 {
		return Place{}, projects.ErrClosed
	}
	chosen := candidates[max(0, slices.IndexFunc(candidates, func(p projects.Project) bool { return p.ID == want.Otherwise }))]
	if want.WorkDir == "" {
		return Place{ProjectID: chosen.ID, WorkDir: chosen.Path}, nil
	}
	dir := filepath.Clean(want.WorkDir)
	if isComputer(chosen) && (want.ProjectID != "" || want.Otherwise == chosen.ID) {
		return onComputer(chosen, dir)
	}
	// A path alone never leads to a computer: the server may have one like it.
	if candidates = slices.DeleteFunc(candidates, isComputer); len(candidates) == 0 {
		return onComputer(chosen, dir)
	} else if isComputer(chosen) {
		chosen = candidates[0]
	}
	// For anyone else the server is not even looked at, which would tell what it has.
	if admin && chosen.Kind == string(sdk.ProjectHost) {
		if dir, err = s.realDir(ctx, want.WorkDir); err != nil {
			return Place{}, err
		}
	}
	for _, p := range candidates {
		if contains(p.Path, dir) && (!contains(chosen.Path, dir) || len(p.Path) > len(chosen.Path)) {
			chosen = p
		}
	}
	if !contains(chosen.Path, dir) && (!admin || chosen.Kind != string(sdk.ProjectHost)) {
		return Place{}, fault.New(fault.Forbidden, "outside_project", "%q is not a directory of one of your projects", want.WorkDir)
	}
	return Place{ProjectID: chosen.ID, WorkDir: dir}, nil
}

func isComputer(p projects.Project) bool { return p.Kind == string(sdk.ProjectLocal) }

// onComputer takes any directory: the computer itself refuses what it does not offer.
func onComputer(p projects.Project, dir string) (Place, error) {
	if !filepath.IsAbs(dir) {
		return Place{}, fault.New(fault.Invalid, "invalid_directory", "cannot work in %q: the path is not absolute", dir)
	}
	return Place{ProjectID: p.ID, WorkDir: dir}, nil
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
