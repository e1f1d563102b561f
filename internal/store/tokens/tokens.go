// Package tokens stores credentials by their hash.
package tokens

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/tokens/internal/query"
)

// ErrNotFound means that a token is unknown, expired or revoked.
var ErrNotFound = fault.New(fault.NotFound, "token_not_found", "there is no such token")

// Kind says what a token is good for.
type Kind string

// The kinds of token.
const (
	API   Kind = "api"
	Login Kind = "login"
	Setup Kind = "setup" // chooses a password, once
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
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create stores a token.
func (s *Store) Create(ctx context.Context, t Token) error {
	return s.q.Create(ctx, query.CreateParams{
		ID: t.ID, AccountID: t.AccountID, Kind: string(t.Kind), Name: t.Name, Hash: t.Hash,
		Seconds: int64(t.Lifetime / time.Second),
	})
}

// Find returns the holder of the live token with this hash.
func (s *Store) Find(ctx context.Context, hash []byte) (Holder, error) {
	row, err := s.q.Find(ctx, hash)
	if db.IsNoRows(err) {
		return Holder{}, ErrNotFound
	}
	return Holder{TokenID: row.ID, Kind: Kind(row.Kind), AccountID: row.AccountID, Username: row.Username, Admin: row.Admin}, err
}

// Delete revokes one of an account's tokens.
func (s *Store) Delete(ctx context.Context, accountID int64, id string) error {
	deleted, err := s.q.Delete(ctx, query.DeleteParams{ID: id, AccountID: accountID})
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}

// DeleteKind revokes all of an account's tokens of one kind.
func (s *Store) DeleteKind(ctx context.Context, accountID int64, kind Kind) error {
	return s.q.DeleteKind(ctx, query.DeleteKindParams{AccountID: accountID, Kind: string(kind)})
}
