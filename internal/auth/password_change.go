package auth

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/tokens"
)

var (
	errWrongPassword = fault.New(fault.Forbidden, "wrong_password", "the current password is wrong")
	errNoPassword    = fault.New(fault.Conflict, "no_password", "this account has no password to change: an administrator can set one")
	errChatbot       = fault.New(fault.Invalid, "invalid_chatbot", "a chatbot has no password")
)

// ChoosePassword spends a setup token. It returns a login token, or none to an
// account with a second factor, which the link does not stand in for.
func (s *Service) ChoosePassword(ctx context.Context, setupSecret, password string) (login string, err error) {
	var holder Identity
	err = s.attempt(ctx, "", "", "setup", func() error {
		holder, err = s.findSetup(ctx, setupSecret)
		return err
	})
	if err != nil {
		return "", err
	}
	passwordHash, err := s.HashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	ctx = audit.WithActor(ctx, audit.Actor{AccountID: holder.AccountID, Name: holder.Username, Address: audit.ActorOf(ctx).Address})
	err = s.locked(ctx, holder.AccountID, func(ctx context.Context, account accounts.Account) error {
		if _, err := s.findSetup(ctx, setupSecret); err != nil {
			return err
		}
		if err := s.replacePassword(ctx, account, passwordHash, "password.choose", ""); err != nil {
			return err
		}
		if login, err = s.admit(ctx, account, "setup", ""); errors.Is(err, ErrCodeRequired) {
			return nil
		}
		return err
	})
	return login, err
}

func (s *Service) findSetup(ctx context.Context, secret string) (Identity, error) {
	holder, err := s.Store.Tokens.Find(ctx, hash(secret))
	if errors.Is(err, tokens.ErrNotFound) || (err == nil && holder.Kind != tokens.Setup) {
		return Identity{}, ErrBadToken
	}
	return holder, err
}

// ChangePassword replaces the caller's password, and ends their other logins.
func (s *Service) ChangePassword(ctx context.Context, who Identity, current, password string) error {
	before, err := s.Store.Accounts.Get(ctx, who.AccountID)
	if err != nil {
		return err
	} else if before.PasswordHash == "" {
		return errNoPassword
	}
	err = s.attempt(ctx, who.Username, who.Username, "password.change", func() error {
		matches, err := s.passwordMatches(ctx, before.PasswordHash, current)
		if err == nil && !matches {
			return errWrongPassword
		}
		return err
	})
	if err != nil {
		return err
	}
	passwordHash, err := s.HashPassword(ctx, password)
	if err != nil {
		return err
	}
	return s.locked(ctx, who.AccountID, func(ctx context.Context, account accounts.Account) error {
		if account.PasswordHash != before.PasswordHash {
			return errWrongPassword
		}
		return s.replacePassword(ctx, account, passwordHash, "password.change", who.TokenID)
	})
}

// SetPassword replaces an account's password for an administrator, and ends all
// its logins.
func (s *Service) SetPassword(ctx context.Context, accountID int64, password string) error {
	passwordHash, err := s.HashPassword(ctx, password)
	if err != nil {
		return err
	}
	return s.locked(ctx, accountID, func(ctx context.Context, account accounts.Account) error {
		if account.Kind == accounts.Chatbot {
			return errChatbot
		}
		return s.replacePassword(ctx, account, passwordHash, "password.set", "")
	})
}

func (s *Service) replacePassword(ctx context.Context, account accounts.Account, passwordHash, action, keptLogin string) error {
	if err := s.Store.Accounts.SetPassword(ctx, account.ID, passwordHash); err != nil {
		return err
	}
	if _, err := s.Store.Tokens.DeleteKind(ctx, account.ID, tokens.Setup, ""); err != nil {
		return err
	}
	if err := s.endLogins(ctx, account.ID, keptLogin); err != nil {
		return err
	}
	return s.Store.Audit.Record(ctx, action, account.Username, nil)
}
