// Package presets stores named bundles of grants, projects and settings.
package presets

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/presets/internal/query"
)

// ErrNotFound means that there is no such preset.
var ErrNotFound = fault.New(fault.NotFound, "preset_not_found", "there is no such preset")

// Preset is what is copied onto the accounts that follow it.
type Preset struct {
	ID       string
	Name     string
	Revision int64
	// IsDefault marks the one that new people start with.
	IsDefault bool
	Tools     []string
	Plugins   []string
	Models    []string
	// Settings is a JSON object.
	Settings   string
	ProjectIDs []string
}

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// List returns every preset by name.
func (s *Store) List(ctx context.Context) ([]Preset, error) {
	rows, err := s.q.List(ctx)
	list := make([]Preset, len(rows))
	for i, r := range rows {
		list[i] = Preset{
			ID: r.ID, Name: r.Name, Revision: r.Revision, IsDefault: r.IsDefault,
			Tools: r.Tools, Plugins: r.Plugins, Models: r.Models, Settings: r.Settings, ProjectIDs: r.ProjectIds,
		}
	}
	return list, err
}

// Get returns a preset by id.
func (s *Store) Get(ctx context.Context, id string) (Preset, error) {
	return s.find(ctx, func(p Preset) bool { return p.ID == id })
}

// Default returns the preset that new people start with.
func (s *Store) Default(ctx context.Context) (Preset, error) {
	return s.find(ctx, func(p Preset) bool { return p.IsDefault })
}

func (s *Store) find(ctx context.Context, wanted func(Preset) bool) (Preset, error) {
	list, err := s.List(ctx)
	if err != nil {
		return Preset{}, err
	}
	for _, preset := range list {
		if wanted(preset) {
			return preset, nil
		}
	}
	return Preset{}, ErrNotFound
}

// Save adds or replaces a preset. A default one takes over from any other.
func (s *Store) Save(ctx context.Context, p Preset) error {
	list := func(names []string) []string { return append([]string{}, names...) } // nil would be NULL
	err := s.db.Batch(ctx, func(ctx context.Context) (err error) {
		if p.IsDefault {
			err = s.q.ClearDefault(ctx, p.ID)
		}
		return errors.Join(err,
			s.q.Save(ctx, query.SaveParams{
				ID: p.ID, Name: p.Name, Revision: p.Revision, IsDefault: p.IsDefault,
				Tools: list(p.Tools), Plugins: list(p.Plugins), Models: list(p.Models), Settings: p.Settings,
			}),
			s.q.ClearProjects(ctx, p.ID),
			s.q.AddProjects(ctx, query.AddProjectsParams{PresetID: p.ID, ProjectIds: list(p.ProjectIDs)}),
		)
	})
	if db.Constraint(err) == "presets_name" {
		return fault.New(fault.Conflict, "preset_exists", "a preset named %q exists already", p.Name)
	}
	return err
}

// Delete removes a preset that no account follows.
func (s *Store) Delete(ctx context.Context, id string) error { return s.q.Delete(ctx, id) }
