// Package auth says who is asking: it issues and checks tokens and passwords.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/tokens"
)

// How long tokens last. An API token lasts until it is revoked.
const (
	LoginLifetime = 30 * 24 * time.Hour
	SetupLifetime = 7 * 24 * time.Hour
)

const concurrentHashes = 2

var (
	// ErrBadToken refuses a credential that is unknown, expired or revoked.
	ErrBadToken = fault.New(fault.Unauthenticated, "invalid_token", "the token is wrong, expired or revoked")
	// ErrBadLogin does not say which of the two was wrong.
	ErrBadLogin = fault.New(fault.Unauthenticated, "invalid_login", "the username or the password is wrong")
)

// Identity is an authenticated caller.
type Identity = tokens.Holder

// Service issues and checks credentials.
type Service struct {
	store   *store.Store
	hashing chan struct{}
}

// New returns the service.
func New(store *store.Store) *Service {
	return &Service{store: store, hashing: make(chan struct{}, concurrentHashes)}
}

// Issue makes a token and returns its secret, of which only a hash is kept.
func (s *Service) Issue(ctx context.Context, accountID int64, kind tokens.Kind, name string) (string, error) {
	secret := "elw_" + rand.Text()
	token := tokens.Token{ID: ids.New(), AccountID: accountID, Kind: kind, Name: name, Hash: hash(secret)}
	switch kind {
	case tokens.Login:
		token.Lifetime = LoginLifetime
	case tokens.Setup:
		token.Lifetime = SetupLifetime
	case tokens.API:
	}
	return secret, s.store.Tokens.Create(ctx, token)
}

// Authenticate returns the caller that a token stands for.
func (s *Service) Authenticate(ctx context.Context, secret string) (Identity, error) {
	holder, err := s.store.Tokens.Find(ctx, hash(secret))
	if errors.Is(err, tokens.ErrNotFound) || holder.Kind == tokens.Setup {
		return Identity{}, ErrBadToken
	}
	return holder, err
}

// Login checks a password and returns a login token.
func (s *Service) Login(ctx context.Context, username, password string) (string, error) {
	account, err := s.store.Accounts.GetByUsername(ctx, journal.Printable(username))
	if err != nil && !errors.Is(err, accounts.ErrNotFound) {
		return "", err
	}
	if matches, err := s.passwordMatches(ctx, account.PasswordHash, password); err != nil {
		return "", err
	} else if !matches {
		return "", ErrBadLogin
	}
	return s.Issue(ctx, account.ID, tokens.Login, "login")
}

// ChoosePassword spends a setup token, and returns a login token.
func (s *Service) ChoosePassword(ctx context.Context, setupSecret, password string) (login string, err error) {
	holder, err := s.store.Tokens.Find(ctx, hash(setupSecret))
	if errors.Is(err, tokens.ErrNotFound) || (err == nil && holder.Kind != tokens.Setup) {
		return "", ErrBadToken
	} else if err != nil {
		return "", err
	}
	passwordHash, err := s.HashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	err = s.store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := s.store.Accounts.SetPassword(ctx, holder.AccountID, passwordHash); err != nil {
			return err
		}
		if err := s.store.Tokens.Delete(ctx, holder.AccountID, holder.TokenID); err != nil {
			return err
		}
		login, err = s.Issue(ctx, holder.AccountID, tokens.Login, "login")
		return err
	})
	if errors.Is(err, tokens.ErrNotFound) {
		return "", ErrBadToken
	}
	return login, err
}

// A token has 128 random bits, so a fast hash is enough.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
