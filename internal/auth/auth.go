// Package auth says who is asking: it issues and checks tokens, passwords,
// one-time codes and tickets. The context's audit actor gives the address that
// guesses are counted against.
package auth

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/vault"
)

const concurrentHashes = 2

// Identity is an authenticated caller.
type Identity = tokens.Holder

// Config is what the service works with. Issuing and checking tokens needs only
// the store.
type Config struct {
	Store    *store.Store
	Vault    *vault.Vault
	Settings *settings.Service
	Events   *events.Hub
	// Now is the clock of codes, tickets and guess limits. Nil is the system's.
	Now func() time.Time
}

// Service issues and checks credentials.
type Service struct {
	Config
	hashing chan struct{}
	guesses *limiter
	tickets ticketBook
	devices deviceBook
}

// New returns the service.
func New(config Config) *Service {
	if config.Now == nil {
		config.Now = time.Now
	}
	return &Service{
		Config: config, hashing: make(chan struct{}, concurrentHashes),
		guesses: newLimiter(config.Now, maxTallies), tickets: ticketBook{open: map[string]ticket{}},
	}
}

// Methods is how an account can log in.
type Methods struct {
	Password          bool
	TOTP              bool
	RecoveryCodesLeft int
	Identities        []accounts.Identity
}

// Methods returns how an account can log in.
func (s *Service) Methods(ctx context.Context, accountID int64) (methods Methods, err error) {
	err = s.Store.DB.Snapshot(ctx, func(ctx context.Context) error {
		account, err := s.Store.Accounts.Get(ctx, accountID)
		if err != nil {
			return err
		}
		factor, err := s.Store.Factors.Get(ctx, accountID)
		if err != nil {
			return err
		}
		methods = Methods{Password: account.PasswordHash != "", TOTP: factor.On, RecoveryCodesLeft: factor.RecoveryCodesLeft}
		methods.Identities, err = s.Store.Accounts.Identities(ctx, accountID)
		return err
	})
	return methods, err
}

// locked runs one transaction under an account's lock.
func (s *Service) locked(ctx context.Context, accountID int64, change func(context.Context, accounts.Account) error) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		account, err := s.Store.Accounts.Lock(ctx, accountID)
		if err != nil {
			return err
		}
		return change(ctx, account)
	})
}

// A token has 128 random bits and a recovery code 80, so a fast hash is enough.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
