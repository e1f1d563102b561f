package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/tokens"
)

// How long tokens last. The other kinds last until they are revoked.
const (
	LoginLifetime = 30 * 24 * time.Hour
	SetupLifetime = 7 * 24 * time.Hour
)

// ErrBadToken refuses a credential that is unknown, expired or revoked.
var ErrBadToken = fault.New(fault.Unauthenticated, "invalid_token", "the token is wrong, expired or revoked")

// Issued is a new token. Only a hash of its secret is kept.
type Issued struct{ ID, Secret string }

// CreateToken makes a token of any kind.
func (s *Service) CreateToken(ctx context.Context, accountID int64, kind tokens.Kind, name string) (issued Issued, err error) {
	err = s.locked(ctx, accountID, func(ctx context.Context, account accounts.Account) error {
		if issued, err = s.mint(ctx, accountID, kind, name); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, "token.create", account.Username, audit.Detail{"id": issued.ID, "kind": kind, "name": name})
	})
	return issued, err
}

// Issue is [Service.CreateToken] for a caller who needs only the secret.
func (s *Service) Issue(ctx context.Context, accountID int64, kind tokens.Kind, name string) (string, error) {
	issued, err := s.CreateToken(ctx, accountID, kind, name)
	return issued.Secret, err
}

func (s *Service) mint(ctx context.Context, accountID int64, kind tokens.Kind, name string) (Issued, error) {
	issued := Issued{ID: ids.New(), Secret: "elw_" + rand.Text()}
	token := tokens.Token{ID: issued.ID, AccountID: accountID, Kind: kind, Name: name, Hash: hash(issued.Secret)}
	switch kind {
	case tokens.Login:
		token.Lifetime = LoginLifetime
	case tokens.Setup:
		token.Lifetime = SetupLifetime
	case tokens.API, tokens.Computer, tokens.Advisor:
	}
	return issued, s.Store.Tokens.Create(ctx, token)
}

// Authenticate returns the caller that a token stands for, in one query.
func (s *Service) Authenticate(ctx context.Context, secret string) (Identity, error) {
	return s.Recheck(ctx, Identity{Hash: hash(secret)})
}

// Recheck returns a caller as they stand now, or [ErrBadToken]. Any other error
// says nothing about the token.
func (s *Service) Recheck(ctx context.Context, who Identity) (Identity, error) {
	holder, err := s.Store.Tokens.Find(ctx, who.Hash)
	if errors.Is(err, tokens.ErrNotFound) || holder.Kind == tokens.Setup {
		return Identity{}, ErrBadToken
	}
	return holder, err
}

// Revoke ends one of an account's tokens, and whatever is open under it.
func (s *Service) Revoke(ctx context.Context, accountID int64, tokenID string) error {
	return s.locked(ctx, accountID, func(ctx context.Context, account accounts.Account) error {
		token, err := s.Store.Tokens.Delete(ctx, accountID, tokenID)
		if err != nil {
			return err
		}
		s.announce(ctx, accountID, events.Revoked{Login: token.Kind == tokens.Login})
		return s.Store.Audit.Record(ctx, "token.revoke", account.Username, audit.Detail{"id": token.ID, "kind": token.Kind, "name": token.Name})
	})
}

// endLogins ends an account's logins, but for the one with the given id.
func (s *Service) endLogins(ctx context.Context, accountID int64, except string) error {
	ended, err := s.Store.Tokens.DeleteKind(ctx, accountID, tokens.Login, except)
	if ended > 0 {
		s.announce(ctx, accountID, events.Revoked{Login: true})
	}
	return err
}

// announce voids tickets before it publishes, so a socket that is opening meets
// one or the other.
func (s *Service) announce(ctx context.Context, accountID int64, revoked events.Revoked) {
	s.Store.DB.AfterCommit(ctx, func() {
		if revoked.Login {
			s.tickets.void(accountID)
		}
		s.Events.Publish(events.Credentials(accountID), revoked)
	})
}
