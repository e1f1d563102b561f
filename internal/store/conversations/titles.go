package conversations

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/store/conversations/internal/query"
)

const titlesAtOnce = 128

// TitlesDue returns some conversations that have had an exchange and want a title.
func (s *Store) TitlesDue(ctx context.Context) ([]string, error) {
	return s.q.TitlesDue(ctx, titlesAtOnce)
}

// SpendTitleTry counts a request for a title before it is made, so that one which
// a crash cuts off counts too. It fails with [ErrNotFound] if none is due.
func (s *Store) SpendTitleTry(ctx context.Context, id string) (Conversation, error) {
	return one(s.q.SpendTitleTry(ctx, id))
}

// PutOffTitle delays the next try.
func (s *Store) PutOffTitle(ctx context.Context, id string, by time.Duration) error {
	return s.q.PutOffTitle(ctx, query.PutOffTitleParams{ID: id, Seconds: by.Seconds()})
}

// SettleTitle replaces a provisional title, and reports whether it still was one.
func (s *Store) SettleTitle(ctx context.Context, id, title string) (bool, error) {
	rows, err := s.q.SettleTitle(ctx, query.SettleTitleParams{ID: id, Title: title})
	return rows > 0, err
}
