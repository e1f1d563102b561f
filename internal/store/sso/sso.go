// Package sso stores the OIDC provider that people sign in with.
package sso

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/sso/internal/query"
)

// ErrNotFound means that there is no provider.
var ErrNotFound = fault.New(fault.NotFound, "sso_not_configured", "single sign-on is not set up")

// Provider is an issuer, and this instance's name there.
type Provider struct {
	Issuer   string
	ClientID string
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns the provider.
func (s *Store) Get(ctx context.Context) (Provider, error) {
	row, err := s.q.Get(ctx)
	if db.IsNoRows(err) {
		return Provider{}, ErrNotFound
	}
	return Provider(row), err
}

// Set adds or replaces the provider.
func (s *Store) Set(ctx context.Context, p Provider) error { return s.q.Set(ctx, query.SetParams(p)) }

// Delete removes the provider, if there is one.
func (s *Store) Delete(ctx context.Context) error { return s.q.Delete(ctx) }
