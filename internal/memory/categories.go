package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/memories"
)

const (
	icons = "folder user briefcase code book heart house star lightbulb wrench globe calendar"

	maxCategories  = 200
	maxName        = 60
	maxDescription = 300
)

var errNoCategory = fault.New(fault.NotFound, "category_not_found", "there is no such category")

// CategoryChange sets what is not empty, or not nil.
type CategoryChange struct {
	Name, Icon  string
	Description *string
}

// AddCategory creates a category. A shared one needs a project.
func (s *Service) AddCategory(ctx context.Context, a Actor, c memories.Category) (memories.Category, error) {
	c.Icon, c.Origin, c.ProjectID = cmp.Or(c.Icon, "folder"), a.origin(c.Name), journal.Printable(c.ProjectID)
	switch err := tidy(&c); {
	case err != nil:
		return c, err
	case c.Shared && !a.Sharing:
		return c, errShared
	case c.Shared && c.ProjectID == "":
		return c, invalid("a shared category needs a project")
	}
	err := s.write(ctx, a.AccountID, func(ctx context.Context) error {
		all, err := s.Store.Memories.Categories(ctx, a.AccountID)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(all, func(made memories.Category) bool { return c.Origin != "" && made.Origin == c.Origin }); i >= 0 {
			c = all[i]
			return nil
		} else if len(all) >= maxCategories {
			return invalid("you have %d categories, which is the limit", maxCategories)
		}
		c.ID, err = s.Store.Memories.InsertCategory(ctx, a.AccountID, c)
		return err
	})
	return c, err
}

// ChangeCategory alters a category. Its project, and whether it is shared, are for good.
func (s *Service) ChangeCategory(ctx context.Context, a Actor, nameOrID string, change CategoryChange) (c memories.Category, err error) {
	err = s.write(ctx, a.AccountID, func(ctx context.Context) error {
		if c, err = s.lockCategory(ctx, a, nameOrID); err != nil {
			return err
		}
		c.Name, c.Icon, c.Description = cmp.Or(change.Name, c.Name), cmp.Or(change.Icon, c.Icon), *cmp.Or(change.Description, &c.Description)
		if err := tidy(&c); err != nil {
			return err
		}
		return s.Store.Memories.SaveCategory(ctx, a.AccountID, c)
	})
	return c, err
}

// DeleteCategory removes a category. Personal memories stay without one. Shared
// ones cannot, so they must have been deleted or moved.
func (s *Service) DeleteCategory(ctx context.Context, a Actor, nameOrID string) error {
	return s.write(ctx, a.AccountID, func(ctx context.Context) error {
		c, err := s.lockCategory(ctx, a, nameOrID)
		if err != nil {
			return err
		} else if c.Shared && c.Memories > 0 {
			return fault.New(fault.Conflict, "category_not_empty", "the shared category %q still has memories: move or delete them first", c.Name)
		}
		return s.Store.Memories.DeleteCategory(ctx, a.AccountID, c.ID)
	})
}

func (s *Service) lockCategory(ctx context.Context, a Actor, nameOrID string) (memories.Category, error) {
	c, err := s.category(ctx, a, nameOrID)
	if err == nil {
		err = s.Store.Memories.LockCategory(ctx, a.AccountID, c.ID)
	}
	if err != nil {
		return c, err
	}
	return s.category(ctx, a, c.ID)
}

// category finds one that the actor may change or add to.
func (s *Service) category(ctx context.Context, a Actor, nameOrID string) (memories.Category, error) {
	all, err := s.Store.Memories.Categories(ctx, a.AccountID)
	found := slices.DeleteFunc(all, func(c memories.Category) bool { return c.ID != nameOrID && !strings.EqualFold(c.Name, nameOrID) })
	switch {
	case len(found) == 0:
		return memories.Category{}, cmp.Or[error](err, errNoCategory)
	case len(found) > 1:
		return memories.Category{}, invalid("several categories are named %q: give the id of one", nameOrID)
	case found[0].Shared && !a.Sharing:
		return memories.Category{}, errShared
	}
	return found[0], nil
}

// tidy puts a category's texts on one line, and checks them.
func tidy(c *memories.Category) error {
	oneLine := func(text string) string { return strings.Join(strings.Fields(cleanText(text)), " ") }
	c.Name, c.Description, c.Icon = oneLine(c.Name), oneLine(c.Description), strings.ToLower(c.Icon)
	switch {
	case c.Name == "" || utf8.RuneCountInString(c.Name) > maxName || strings.EqualFold(c.Name, noCategory):
		return invalid("a category's name has 1 to %d characters, and is not %q", maxName, noCategory)
	case utf8.RuneCountInString(c.Description) > maxDescription:
		return invalid("a category's description has at most %d characters", maxDescription)
	case !slices.Contains(strings.Fields(icons), c.Icon):
		return invalid("a category's icon is one of: %s", icons)
	}
	return nil
}
