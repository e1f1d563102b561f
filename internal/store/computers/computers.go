// Package computers stores paired computers, and counts what is done on them.
package computers

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/computers/internal/query"
)

// ErrNotFound means that a computer is absent, or another account's.
var ErrNotFound = fault.New(fault.NotFound, "computer_not_found", "there is no such computer")

// Offer is what a computer says of itself.
type Offer struct {
	// Dirs are the directories that its owner offers. The first is its project's.
	Dirs            []string
	System, Version string
}

// Computer is a person's own machine. Its id is its project's.
type Computer struct {
	ID        string
	AccountID int64
	Name      string
	// TokenID is empty once it is revoked.
	TokenID string
	Offer
	CreatedAt  time.Time
	LastSeenAt *time.Time
}

// Revoked reports whether it can no longer connect.
func (c Computer) Revoked() bool { return c.TokenID == "" }

// Day is what was done and spent on a computer on one day, in UTC.
type Day struct {
	Day                             time.Time
	Commands, Edits, Requests, Cost int64
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Pair adds a computer, or gives one that was revoked its new token.
func (s *Store) Pair(ctx context.Context, c Computer) error {
	return s.q.Pair(ctx, query.PairParams{
		ID: c.ID, AccountID: c.AccountID, Name: c.Name, TokenID: c.TokenID, Dirs: c.Dirs, System: c.System, Version: c.Version,
	})
}

// Get returns a computer, also after its project has been deleted.
func (s *Store) Get(ctx context.Context, id string) (Computer, error) { return one(s.q.Get(ctx, id)) }

// OfToken returns the computer that a token connects.
func (s *Store) OfToken(ctx context.Context, tokenID string) (Computer, error) {
	return one(s.q.OfToken(ctx, tokenID))
}

// List returns an account's computers that have a project, oldest first.
func (s *Store) List(ctx context.Context, accountID int64) ([]Computer, error) {
	rows, err := s.q.List(ctx, accountID)
	list := make([]Computer, len(rows))
	for i, row := range rows {
		list[i] = fromRow(row)
	}
	return list, err
}

// SetOffer records what a computer offers now, for its project too.
func (s *Store) SetOffer(ctx context.Context, id string, o Offer) error {
	return s.q.Offer(ctx, query.OfferParams{ID: id, Path: o.Dirs[0], Dirs: o.Dirs, System: o.System, Version: o.Version})
}

// Seen records that a computer was connected until now.
func (s *Store) Seen(ctx context.Context, id string) error { return s.q.Seen(ctx, id) }

// Count adds to today's commands and edits.
func (s *Store) Count(ctx context.Context, id string, commands, edits int64) error {
	return s.q.Count(ctx, query.CountParams{ComputerID: id, Commands: commands, Edits: edits})
}

// Days returns the days on which a computer was used, oldest first.
func (s *Store) Days(ctx context.Context, id string) ([]Day, error) {
	rows, err := s.q.Days(ctx, id)
	days := make([]Day, len(rows))
	for i, row := range rows {
		days[i] = Day(row)
	}
	return days, err
}

func one(row query.Computer, err error) (Computer, error) {
	if db.IsNoRows(err) {
		return Computer{}, ErrNotFound
	}
	return fromRow(row), err
}

func fromRow(r query.Computer) Computer {
	c := Computer{ID: r.ID, Name: r.Name, Offer: Offer{r.Dirs, r.System, r.Version}, CreatedAt: r.CreatedAt, LastSeenAt: r.LastSeenAt}
	if r.AccountID != nil {
		c.AccountID = *r.AccountID
	}
	if r.TokenID != nil {
		c.TokenID = *r.TokenID
	}
	return c
}
