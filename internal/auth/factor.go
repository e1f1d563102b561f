package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/elowend/elowen/internal/auth/totp"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/secrets"
)

const recoveryCodes = 10

var (
	// ErrWrongCode refuses what is neither a current code nor a recovery code.
	ErrWrongCode = fault.New(fault.Unauthenticated, "invalid_code", "the code is wrong: give the six digits that your authenticator app shows now")
	// ErrSpentCode refuses a right code that has been used.
	ErrSpentCode = fault.New(fault.Unauthenticated, "code_used", "that code has been used: give the next one")

	errEnrolled     = fault.New(fault.Conflict, "totp_enabled", "two-factor login is on already: turn it off before you enrol again")
	errNotEnrolled  = fault.New(fault.Conflict, "totp_not_enabled", "two-factor login is not on")
	errNotEnrolling = fault.New(fault.Conflict, "totp_not_begun", "there is no enrolment to confirm: begin one first")
)

func secretOf(accountID int64) secrets.Ref {
	return secrets.Ref{Scope: "core:totp", AccountID: accountID, Name: "secret"}
}

// BeginTOTP makes a secret, which counts once it is confirmed.
func (s *Service) BeginTOTP(ctx context.Context, who Identity) (secret, uri string, err error) {
	secret = totp.NewSecret()
	if uri, err = totp.URI(s.Settings.Current().Brand, who.Username, secret); err != nil {
		return "", "", err
	}
	return secret, uri, s.locked(ctx, who.AccountID, func(ctx context.Context, account accounts.Account) error {
		if err := s.checkNotEnrolled(ctx, account.ID); err != nil {
			return err
		}
		if err := s.Vault.Set(ctx, secretOf(account.ID), secret); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, "totp.begin", account.Username, nil)
	})
}

// ConfirmTOTP turns the second factor on, and returns its recovery codes.
func (s *Service) ConfirmTOTP(ctx context.Context, who Identity, code string) ([]string, error) {
	codes, hashes := newRecoveryCodes(who.AccountID)
	return codes, s.withCode(ctx, who, "totp.enable", func(ctx context.Context) error {
		if err := s.checkNotEnrolled(ctx, who.AccountID); err != nil {
			return err
		}
		step, err := s.match(ctx, who.AccountID, code, errNotEnrolling)
		if err != nil {
			return err
		}
		return s.Store.Factors.Create(ctx, who.AccountID, step, hashes)
	})
}

// DisableTOTP turns the caller's second factor off, for a code or a recovery code.
func (s *Service) DisableTOTP(ctx context.Context, who Identity, code string) error {
	return s.withCode(ctx, who, "totp.disable", func(ctx context.Context) error {
		if spent, err := s.spendCode(ctx, who.AccountID, code); err != nil {
			return err
		} else if spent == "" {
			return errNotEnrolled
		}
		return s.dropFactor(ctx, who.AccountID)
	})
}

// ResetTOTP turns an account's second factor off for an administrator, and ends
// all its logins.
func (s *Service) ResetTOTP(ctx context.Context, accountID int64) error {
	return s.locked(ctx, accountID, func(ctx context.Context, account accounts.Account) error {
		if err := s.dropFactor(ctx, accountID); err != nil {
			return err
		}
		if err := s.endLogins(ctx, accountID, ""); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, "totp.reset", account.Username, nil)
	})
}

// withCode makes an audited change that a logged-in caller gives a code for.
func (s *Service) withCode(ctx context.Context, who Identity, action string, change func(context.Context) error) error {
	err := s.attempt(ctx, who.Username, who.Username, action, func() error {
		return s.locked(ctx, who.AccountID, func(ctx context.Context, account accounts.Account) error {
			if err := change(ctx); err != nil {
				return err
			}
			return s.Store.Audit.Record(ctx, action, account.Username, nil)
		})
	})
	// The caller's login is good, and a client must not take it for ended.
	if refusal := fault.From(err); refusal != nil && refusal.Kind == fault.Unauthenticated {
		return fault.New(fault.Invalid, refusal.Code, "%s", refusal.Message)
	}
	return err
}

func (s *Service) checkNotEnrolled(ctx context.Context, accountID int64) error {
	factor, err := s.Store.Factors.Get(ctx, accountID)
	if err == nil && factor.On {
		return errEnrolled
	}
	return err
}

func (s *Service) dropFactor(ctx context.Context, accountID int64) error {
	if err := s.Store.Factors.Delete(ctx, accountID); err != nil {
		return err
	}
	return s.Vault.Delete(ctx, secretOf(accountID))
}

// spendCode uses up a code, under the account's lock and in the transaction of
// what it authorizes. It names the kind of code, or none if none is due.
func (s *Service) spendCode(ctx context.Context, accountID int64, code string) (string, error) {
	factor, err := s.Store.Factors.Get(ctx, accountID)
	switch {
	case err != nil || !factor.On:
		return "", err
	case code == "":
		return "", ErrCodeRequired
	case !totp.IsCode(code):
		return "recovery", s.spendRecoveryCode(ctx, accountID, code)
	}
	step, err := s.match(ctx, accountID, code, totp.ErrMalformedSecret)
	if err != nil {
		return "", err
	} else if step <= factor.LastStep {
		return "", ErrSpentCode
	}
	return "totp", s.Store.Factors.Advance(ctx, accountID, step)
}

// match returns the time step of a code.
func (s *Service) match(ctx context.Context, accountID int64, code string, withoutSecret error) (int64, error) {
	secret, err := s.Vault.Get(ctx, secretOf(accountID))
	if errors.Is(err, secrets.ErrNotFound) {
		return 0, withoutSecret
	} else if err != nil {
		return 0, err
	}
	step, found, err := totp.Match(secret, code, s.Now())
	if err == nil && !found {
		return 0, ErrWrongCode
	}
	return step, err
}

// spendRecoveryCode needs no vault, so it works when the key is lost.
func (s *Service) spendRecoveryCode(ctx context.Context, accountID int64, code string) error {
	known, fresh, err := s.Store.Factors.SpendRecoveryCode(ctx, accountID, hashRecoveryCode(accountID, code))
	switch {
	case err != nil || fresh:
		return err
	case known:
		return ErrSpentCode
	}
	return ErrWrongCode
}

func newRecoveryCodes(accountID int64) (codes []string, hashes [][]byte) {
	for range recoveryCodes {
		text := strings.ToLower(rand.Text())
		code := text[:4] + "-" + text[4:8] + "-" + text[8:12] + "-" + text[12:16]
		codes, hashes = append(codes, code), append(hashes, hashRecoveryCode(accountID, code))
	}
	return codes, hashes
}

// hashRecoveryCode forgives letter case, spaces and hyphens.
func hashRecoveryCode(accountID int64, code string) []byte {
	groups := strings.Fields(strings.ReplaceAll(strings.ToLower(code), "-", " "))
	return hash(fmt.Sprintf("%d:%s", accountID, strings.Join(groups, "")))
}
