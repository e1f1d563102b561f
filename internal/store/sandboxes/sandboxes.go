// Package sandboxes stores the options of projects' sandboxes.
package sandboxes

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/store/sandboxes/internal/query"
)

// The programs that can run a sandbox.
const (
	Bubblewrap = "bubblewrap"
	Podman     = "podman"
	Docker     = "docker"
)

// Options say how a project's sandboxes run.
type Options struct {
	Network bool
	Runtime string
	// Image is empty for bubblewrap.
	Image     string
	MemoryMib int32
	Cpus      float64
	Processes int32
}

// Defaults returns the options of a project that has set none.
func Defaults() Options {
	return Options{Runtime: Bubblewrap, MemoryMib: 4096, Cpus: 2, Processes: 1024}
}

// Site is all that a project's sandbox is built from.
type Site struct {
	Kind, Path string
	Options
	// HostPaths are the directories of all host projects.
	HostPaths []string
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Site fails with [projects.ErrNotFound] unless the account may work in the project now.
func (s *Store) Site(ctx context.Context, accountID int64, projectID string) (Site, error) {
	row, err := s.q.Site(ctx, query.SiteParams{AccountID: accountID, ProjectID: projectID})
	if db.IsNoRows(err) {
		return Site{}, projects.ErrNotFound
	}
	site := Site{Kind: row.Kind, Path: row.Path, Options: Defaults(), HostPaths: row.HostPaths}
	if row.Runtime != nil {
		site.Options = Options{*row.Network, *row.Runtime, *row.Image, *row.MemoryMib, *row.Cpus, *row.Processes}
	}
	return site, err
}

// Options returns a project's options.
func (s *Store) Options(ctx context.Context, projectID string) (Options, error) {
	row, err := s.q.Options(ctx, projectID)
	if db.IsNoRows(err) {
		return Defaults(), nil
	}
	return Options(row), err
}

// SetOptions replaces a project's options.
func (s *Store) SetOptions(ctx context.Context, projectID string, o Options) error {
	return s.q.SetOptions(ctx, query.SetOptionsParams{
		ProjectID: projectID, Network: o.Network, Runtime: o.Runtime, Image: o.Image, MemoryMib: o.MemoryMib, Cpus: o.Cpus, Processes: o.Processes,
	})
}

// ContainerRuntimes lists those that some project has chosen.
func (s *Store) ContainerRuntimes(ctx context.Context) ([]string, error) { return s.q.Runtimes(ctx) }
