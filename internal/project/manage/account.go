package manage

import (
	"cmp"
	"context"
	"slices"

	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/projects"
)

// DeleteAccount deletes an account, and with it the projects of its own that
// nobody else uses. Nobody has confirmed their paths, so their files stay.
func (s *Service) DeleteAccount(ctx context.Context, who accounts.Account, id int64) error {
	var own []projects.Project
	var deleted []conversations.Conversation
	err := s.Store.DB.Tx(ctx, func(ctx context.Context) (err error) {
		if err := s.Store.Settings.Lock(ctx); err != nil {
			return err
		}
		if own, err = s.Store.Projects.List(ctx); err != nil {
			return err
		}
		own = slices.DeleteFunc(own, func(p projects.Project) bool { return !p.OwnedBy(id) || p.Closed })
		deleted, err = s.people.Delete(ctx, id)
		for i := 0; i < len(own) && err == nil; i++ {
			err = s.closeIfUnused(ctx, who, own[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, c := range deleted {
		s.engine.Forget(ctx, c)
	}
	s.Projects.Tidy(ctx)
	for _, p := range own {
		_, _ = s.attempt(ctx, p.ID) // one that is in use has no deletion, and the sweep reports the rest
	}
	return nil
}

func (s *Service) closeIfUnused(ctx context.Context, who accounts.Account, p projects.Project) error {
	members, err := s.Store.Projects.Members(ctx, p.ID)
	count, uncounted := s.Store.Deletions.Count(ctx, p.ID)
	if err = cmp.Or(err, uncounted); err != nil || len(members)+count > 0 {
		return err
	}
	return s.record(ctx, who, p, Choice{})
}
