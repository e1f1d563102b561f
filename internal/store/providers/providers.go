// Package providers stores the configured model services and their accounts.
// Their keys and headers are in the vault.
package providers

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/providers/internal/query"
)

var (
	// ErrNotFound means that no provider has that name.
	ErrNotFound = fault.New(fault.NotFound, "provider_not_found", "there is no such provider")
	// ErrAccountNotFound means that the provider has no such account.
	ErrAccountNotFound = fault.New(fault.NotFound, "provider_account_not_found", "the provider has no such account")
)

// Provider is one model service.
type Provider struct {
	Name        string
	API         string
	BaseURL     string
	CACert      string
	IdleSeconds int
	// Models is a JSON list.
	Models string
	// Accounts is filled in by [Store.List], oldest first.
	Accounts []Account
}

// Account is one key to a provider.
type Account struct {
	ID     string
	Label  string
	Paused bool
	// MonthlyCap is in micro-dollars, and nil for none.
	MonthlyCap *int64
}

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// List returns every provider with its accounts, oldest first.
func (s *Store) List(ctx context.Context) ([]Provider, error) {
	var rows []query.Provider
	var accounts []query.ProviderAccount
	err := s.db.Snapshot(ctx, func(ctx context.Context) (err error) {
		if rows, err = s.q.List(ctx); err == nil {
			accounts, err = s.q.ListAccounts(ctx)
		}
		return err
	})
	list := make([]Provider, len(rows))
	for i, r := range rows {
		list[i] = Provider{
			Name: r.Name, API: r.Api, BaseURL: r.BaseUrl, CACert: r.CaCert, IdleSeconds: int(r.IdleSeconds),
			Models: r.Models,
		}
		for _, a := range accounts {
			if a.Provider == r.Name {
				list[i].Accounts = append(list[i].Accounts, Account{ID: a.ID, Label: a.Label, Paused: a.Paused, MonthlyCap: a.MonthlyCap})
			}
		}
	}
	return list, err
}

// Save adds or replaces a provider, and leaves its accounts alone.
func (s *Store) Save(ctx context.Context, p Provider) error {
	return s.q.Save(ctx, query.SaveParams{
		Name: p.Name, Api: p.API, BaseUrl: p.BaseURL, CaCert: p.CACert, IdleSeconds: int32(p.IdleSeconds),
		Models: p.Models,
	})
}

// Delete removes a provider with its accounts.
func (s *Store) Delete(ctx context.Context, name string) error {
	deleted, err := s.q.Delete(ctx, name)
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}

// SaveAccount adds or replaces an account.
func (s *Store) SaveAccount(ctx context.Context, provider string, a Account) error {
	return s.q.SaveAccount(ctx, query.SaveAccountParams{ID: a.ID, Provider: provider, Label: a.Label, Paused: a.Paused, MonthlyCap: a.MonthlyCap})
}

// DeleteAccount removes an account.
func (s *Store) DeleteAccount(ctx context.Context, provider, id string) error {
	deleted, err := s.q.DeleteAccount(ctx, query.DeleteAccountParams{ID: id, Provider: provider})
	if err == nil && deleted == 0 {
		return ErrAccountNotFound
	}
	return err
}
