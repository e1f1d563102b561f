// Package tokens stores credentials by their hash.
package tokens

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/tokens/internal/query"
)

var (
	// ErrNotFound means that a token is unknown, expired or revoked.
	ErrNotFound = fault.New(fault.NotFound, "token_not_found", "there is no such token")
	// ErrSecondAdvisor refuses a second advisor token.
	ErrSecondAdvisor = fault.New(fault.Conflict, "advisor_token_exists", "an account has at most one advisor token: revoke the other first")
)

// Kind says what a token is good for.
type Kind string

// The kinds of token.
const (
	API      Kind = "api"
	Login    Kind = "login"
	Computer Kind = "computer" // connects a paired computer
	Advisor  Kind = "advisor"  // can only read
	Setup    Kind = "setup"    // chooses a password, once
)

// Token is a credential to be stored.
type Token struct {
	ID        string
	AccountID int64
	Kind      Kind
	Name      string
	Hash      []byte
	// Lifetime is zero for a token that does not expire.
	Lifetime time.Duration
}

// Holder is a live token with its account.
type Holder struct {
	TokenID   string
	Kind      Kind
	AccountID int64
	Username  string
	Admin     bool
	// Plugins are the account's plugin grants.
	Plugins []string
	// Hash finds the token again.
	Hash []byte
}

// Summary is what may be shown of a token.
type Summary struct {
	ID        string
	Kind      Kind
	Name      string
	CreatedAt time.Time
	// ExpiresAt is nil for a token that does not expire.
	ExpiresAt *time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create stores a token.
func (s *Store) Create(ctx context.Context, t Token) error {
	err := s.q.Create(ctx, query.CreateParams{
		ID: t.ID, AccountID: t.AccountID, Kind: string(t.Kind), Name: t.Name, Hash: t.Hash,
		Seconds: int64(t.Lifetime / time.Second),
	})
	if db.Constraint(err) == "tokens_one_advisor" {
		return ErrSecondAdvisor
	}
	return err
}

// Find returns the holder of the live token with this hash.
func (s *Store) Find(ctx context.Context, hash []byte) (Holder, error) {
	row, err := s.q.Find(ctx, hash)
	if db.IsNoRows(err) {
		return Holder{}, ErrNotFound
	}
	return Holder{
		TokenID: row.ID, Kind: Kind(row.Kind), AccountID: row.AccountID, Username: row.Username, Admin: row.Admin,
		Plugins: row.Plugins, Hash: hash,
	}, err
}

// List returns an account's live tokens and logins, oldest first.
func (s *Store) List(ctx context.Context, accountID int64) ([]Summary, error) {
	rows, err := s.q.List(ctx, accountID)
	list := make([]Summary, len(rows))
	for i, row := range rows {
		list[i] = summary(row)
	}
	return list, err
}

// Delete revokes one of an account's tokens, and returns it.
func (s *Store) Delete(ctx context.Context, accountID int64, id string) (Summary, error) {
	row, err := s.q.Delete(ctx, query.DeleteParams{ID: id, AccountID: accountID})
	if db.IsNoRows(err) {
		return Summary{}, ErrNotFound
	}
	return summary(query.ListRow(row)), err
}

// DeleteKind revokes an account's tokens of one kind, but for the one with the
// given id. It returns how many there were.
func (s *Store) DeleteKind(ctx context.Context, accountID int64, kind Kind, exceptID string) (int64, error) {
	return s.q.DeleteKind(ctx, query.DeleteKindParams{AccountID: accountID, Kind: string(kind), ExceptID: exceptID})
}

// DeleteExpired drops an account's tokens whose time has passed.
func (s *Store) DeleteExpired(ctx context.Context, accountID int64) error {
	return s.q.DeleteExpired(ctx, accountID)
}

func summary(r query.ListRow) Summary {
	return Summary{ID: r.ID, Kind: Kind(r.Kind), Name: r.Name, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt}
}
