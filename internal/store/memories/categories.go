package memories

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/memories/internal/query"
	"github.com/elowend/elowen/internal/store/projects"
)

// Category groups memories.
type Category struct {
	ID string
	// ProjectID, if set, keeps recall of its memories to that project.
	ProjectID string
	// Shared makes it and its memories the project's.
	Shared      bool
	Name        string
	Icon        string
	Description string
	// Origin is the tool call that made it, if one did.
	Origin string
	// Memories counts those that are not deleted.
	Memories int64
}

// Categories returns all that a reader has, by name.
func (s *Store) Categories(ctx context.Context, reader int64) ([]Category, error) {
	rows, err := s.q.Categories(ctx, reader)
	found := make([]Category, len(rows))
	for i, row := range rows {
		found[i] = Category(row)
	}
	return found, err
}

// InsertCategory adds a category, and returns its id.
func (s *Store) InsertCategory(ctx context.Context, reader int64, c Category) (string, error) {
	id := ids.New()
	added, err := s.q.InsertCategory(ctx, query.InsertCategoryParams{
		ID: id, Reader: reader, Shared: c.Shared, ProjectID: c.ProjectID, Name: c.Name, Icon: c.Icon, Description: c.Description, Origin: c.Origin,
	})
	if err == nil && added == 0 {
		err = projects.ErrNotFound
	}
	return id, nameTaken(c, err)
}

// SaveCategory writes a category's name, icon and description.
func (s *Store) SaveCategory(ctx context.Context, reader int64, c Category) error {
	return nameTaken(c, s.q.SaveCategory(ctx, query.SaveCategoryParams{Reader: reader, ID: c.ID, Name: c.Name, Icon: c.Icon, Description: c.Description}))
}

// LockCategory keeps others from changing a category or adding to it.
func (s *Store) LockCategory(ctx context.Context, reader int64, id string) error {
	return s.q.LockCategory(ctx, query.LockCategoryParams{Reader: reader, ID: id})
}

// DeleteCategory removes a category. Shared memories go with it, and personal ones stay.
func (s *Store) DeleteCategory(ctx context.Context, reader int64, id string) error {
	return s.q.DeleteCategory(ctx, query.DeleteCategoryParams{Reader: reader, ID: id})
}

func nameTaken(c Category, err error) error {
	if name := db.Constraint(err); name == "memory_categories_own_name" || name == "memory_categories_shared_name" {
		return fault.New(fault.Conflict, "category_exists", "a category named %q exists already", c.Name)
	}
	return err
}
