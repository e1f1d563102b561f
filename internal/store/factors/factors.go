// Package factors stores which accounts have a second factor, and which of
// their codes are spent.
package factors

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/factors/internal/query"
)

// Factor is an account's second factor. The zero value is none.
type Factor struct {
	On bool
	// LastStep is the time step of the last accepted code.
	LastStep          int64
	RecoveryCodesLeft int
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Get returns an account's second factor.
func (s *Store) Get(ctx context.Context, accountID int64) (Factor, error) {
	row, err := s.q.Get(ctx, accountID)
	if db.IsNoRows(err) {
		return Factor{}, nil
	}
	return Factor{On: true, LastStep: row.LastStep, RecoveryCodesLeft: int(row.CodesLeft)}, err
}

// Create turns the second factor on, with the hashes of its recovery codes.
func (s *Store) Create(ctx context.Context, accountID, step int64, hashes [][]byte) error {
	if err := s.q.Create(ctx, query.CreateParams{AccountID: accountID, LastStep: step}); err != nil {
		return err
	}
	return s.q.AddRecoveryCodes(ctx, query.AddRecoveryCodesParams{AccountID: accountID, Hashes: hashes})
}

// Advance raises the last accepted step. It never lowers it.
func (s *Store) Advance(ctx context.Context, accountID, step int64) error {
	return s.q.Advance(ctx, query.AdvanceParams{AccountID: accountID, Step: step})
}

// SpendRecoveryCode marks a code as used, inside a transaction. It reports
// whether the account has that code, and whether it was unused until now.
func (s *Store) SpendRecoveryCode(ctx context.Context, accountID int64, hash []byte) (known, fresh bool, err error) {
	used, err := s.q.RecoveryCodeUsed(ctx, query.RecoveryCodeUsedParams{AccountID: accountID, Hash: hash})
	if db.IsNoRows(err) {
		return false, false, nil
	} else if err != nil {
		return false, false, err
	}
	return true, !used, s.q.UseRecoveryCode(ctx, query.UseRecoveryCodeParams{AccountID: accountID, Hash: hash})
}

// Delete turns the second factor off, and drops its recovery codes.
func (s *Store) Delete(ctx context.Context, accountID int64) error { return s.q.Delete(ctx, accountID) }
