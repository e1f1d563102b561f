// Package secrets stores what the vault has encrypted.
package secrets

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/secrets/internal/query"
)

// ErrNotFound means that a secret is not set.
var ErrNotFound = fault.New(fault.NotFound, "secret_not_found", "there is no such secret")

// Ref names a secret.
type Ref struct {
	// Scope is a plugin's name, or a part of the host with "core:" before it.
	Scope string
	// AccountID is zero for the instance's own.
	AccountID int64
	Name      string
}

// Sealed is an encrypted value.
type Sealed struct {
	KeyID string
	Bytes []byte
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns a secret.
func (s *Store) Get(ctx context.Context, ref Ref) (Sealed, error) {
	row, err := s.q.Get(ctx, query.GetParams{Scope: ref.Scope, AccountID: ref.AccountID, Name: ref.Name})
	if db.IsNoRows(err) {
		return Sealed{}, ErrNotFound
	}
	return Sealed{KeyID: row.KeyID, Bytes: row.Sealed}, err
}

// Set adds or replaces a secret.
func (s *Store) Set(ctx context.Context, ref Ref, sealed Sealed) error {
	return s.q.Set(ctx, query.SetParams{
		Scope: ref.Scope, AccountID: ref.AccountID, Name: ref.Name, KeyID: sealed.KeyID, Sealed: sealed.Bytes,
	})
}

// Delete removes a secret, if it is set.
func (s *Store) Delete(ctx context.Context, ref Ref) error {
	return s.q.Delete(ctx, query.DeleteParams{Scope: ref.Scope, AccountID: ref.AccountID, Name: ref.Name})
}

// KeyIDs lists the keys that stored secrets were encrypted with.
func (s *Store) KeyIDs(ctx context.Context) ([]string, error) { return s.q.KeyIDs(ctx) }

// NotUnderKey returns the secrets that were encrypted with any other key.
func (s *Store) NotUnderKey(ctx context.Context, keyID string) (map[Ref]Sealed, error) {
	rows, err := s.q.NotUnderKey(ctx, keyID)
	found := make(map[Ref]Sealed, len(rows))
	for _, row := range rows {
		found[Ref{Scope: row.Scope, AccountID: row.AccountID, Name: row.Name}] = Sealed{KeyID: row.KeyID, Bytes: row.Sealed}
	}
	return found, err
}

// Reseal replaces a secret, unless it has been changed or deleted since it was read.
func (s *Store) Reseal(ctx context.Context, ref Ref, before, after Sealed) (replaced bool, err error) {
	changed, err := s.q.Reseal(ctx, query.ResealParams{
		Scope: ref.Scope, AccountID: ref.AccountID, Name: ref.Name, Before: before.Bytes, KeyID: after.KeyID, Sealed: after.Bytes,
	})
	return changed > 0, err
}
