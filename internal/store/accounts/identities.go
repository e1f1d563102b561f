package accounts

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts/internal/query"
)

var (
	// ErrIdentityTaken refuses an identity that is linked already.
	ErrIdentityTaken = fault.New(fault.Conflict, "identity_taken", "that identity is already linked to an account")
	// ErrIdentityNotFound means that an account has no identity of that issuer.
	ErrIdentityNotFound = fault.New(fault.NotFound, "identity_not_found", "the account has no such identity")
)

// Identity is a person as an outside service knows them.
type Identity struct {
	Issuer  string
	Subject string
}

// GetByIdentity returns the account that an identity is linked to.
func (s *Store) GetByIdentity(ctx context.Context, identity Identity) (Account, error) {
	return one(s.q.GetByIdentity(ctx, query.GetByIdentityParams(identity)))
}

// Link gives an account an identity.
func (s *Store) Link(ctx context.Context, accountID int64, identity Identity) error {
	err := s.q.Link(ctx, query.LinkParams{AccountID: accountID, Issuer: identity.Issuer, Subject: identity.Subject})
	if db.Constraint(err) == "external_identities_pkey" {
		return ErrIdentityTaken
	}
	return err
}

// Unlink removes an account's identities of one issuer.
func (s *Store) Unlink(ctx context.Context, accountID int64, issuer string) error {
	removed, err := s.q.Unlink(ctx, query.UnlinkParams{AccountID: accountID, Issuer: issuer})
	if err == nil && removed == 0 {
		return ErrIdentityNotFound
	}
	return err
}

// Identities lists an account's identities.
func (s *Store) Identities(ctx context.Context, accountID int64) ([]Identity, error) {
	rows, err := s.q.Identities(ctx, accountID)
	found := make([]Identity, len(rows))
	for i, row := range rows {
		found[i] = Identity(row)
	}
	return found, err
}
