// Package accounts stores the people who use the instance.
package accounts

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts/internal/query"
)

// ErrNotFound means that there is no such account.
var ErrNotFound = fault.New(fault.NotFound, "account_not_found", "there is no such account")

// Account is one person.
type Account struct {
	ID       int64
	Username string
	Admin    bool
	// PasswordHash is empty until a password is chosen.
	PasswordHash string
	Tools        []string
	Instructions string
	CreatedAt    time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create adds an account without a password.
func (s *Store) Create(ctx context.Context, username string, admin bool, tools []string) (Account, error) {
	return one(s.q.Create(ctx, query.CreateParams{Username: username, Admin: admin, Tools: tools}))
}

// Get returns an account by id.
func (s *Store) Get(ctx context.Context, id int64) (Account, error) { return one(s.q.Get(ctx, id)) }

// GetByUsername returns an account by name, in any letter case.
func (s *Store) GetByUsername(ctx context.Context, username string) (Account, error) {
	return one(s.q.GetByUsername(ctx, username))
}

// FirstAdmin returns the oldest administrator.
func (s *Store) FirstAdmin(ctx context.Context) (Account, error) { return one(s.q.FirstAdmin(ctx)) }

// SetPassword replaces the account's password hash.
func (s *Store) SetPassword(ctx context.Context, id int64, hash string) error {
	return s.q.SetPassword(ctx, query.SetPasswordParams{ID: id, PasswordHash: hash})
}

// SetInstructions replaces what the person tells the agent in every conversation.
func (s *Store) SetInstructions(ctx context.Context, id int64, text string) error {
	return s.q.SetInstructions(ctx, query.SetInstructionsParams{ID: id, Instructions: text})
}

func one(row query.Account, err error) (Account, error) {
	if db.IsNoRows(err) {
		return Account{}, ErrNotFound
	}
	return Account(row), err
}
