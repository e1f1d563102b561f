package auth

import (
	"context"
	"errors"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/tokens"
)

var (
	// ErrBadLogin does not say which of the two was wrong.
	ErrBadLogin = fault.New(fault.Unauthenticated, "invalid_login", "the username or the password is wrong")
	// ErrCodeRequired asks for the second factor.
	ErrCodeRequired = fault.New(fault.Unauthenticated, "totp_required", "give the code from your authenticator app, or a recovery code")

	errCannotLogIn = fault.New(fault.Forbidden, "account_disabled", "this account cannot log in: ask an administrator")
)

// Login checks a password and, if the account has a second factor, a code. It
// returns a login token.
func (s *Service) Login(ctx context.Context, username, password, code string) (login string, err error) {
	name := strings.ToLower(journal.Printable(username))
	account, err := s.Store.Accounts.GetByUsername(ctx, name)
	if err != nil && !errors.Is(err, accounts.ErrNotFound) {
		return "", err
	}
	// A spelling that only the database folds to this name would have guesses of its own.
	if strings.ToLower(account.Username) != name {
		account = accounts.Account{}
	}
	// An unknown name stays out of the audit log: it may be a mistyped password.
	err = s.attempt(ctx, name, account.Username, "password", func() error {
		if matches, err := s.passwordMatches(ctx, account.PasswordHash, password); err != nil {
			return err
		} else if !matches {
			return ErrBadLogin
		}
		return s.locked(ctx, account.ID, func(ctx context.Context, current accounts.Account) error {
			if current.PasswordHash != account.PasswordHash || !mayLogIn(current) {
				return ErrBadLogin
			}
			login, err = s.admit(ctx, current, "password", code)
			return err
		})
	})
	return login, err
}

// LoginLinked logs in the account of an identity that its issuer has vouched
// for. A second factor is due as it is with a password.
func (s *Service) LoginLinked(ctx context.Context, identity accounts.Identity, code string) (login string, err error) {
	account, err := s.Store.Accounts.GetByIdentity(ctx, identity)
	if err != nil {
		return "", err
	}
	// Without a code nothing is guessed, and others' wrong passwords keep no one out.
	name := ""
	if code != "" {
		name = account.Username
	}
	err = s.attempt(ctx, name, account.Username, "sso", func() error {
		return s.locked(ctx, account.ID, func(ctx context.Context, account accounts.Account) error {
			login, err = s.admit(ctx, account, "sso", code)
			return err
		})
	})
	return login, err
}

func mayLogIn(account accounts.Account) bool {
	return account.Kind == accounts.Person && !account.Disabled
}

// admit begins a login once the first factor has passed. The account is locked.
func (s *Service) admit(ctx context.Context, account accounts.Account, method, code string) (string, error) {
	if !mayLogIn(account) {
		return "", errCannotLogIn
	}
	second, err := s.spendCode(ctx, account.ID, code)
	if err != nil {
		return "", err
	}
	if err := s.Store.Tokens.DeleteExpired(ctx, account.ID); err != nil {
		return "", err
	}
	actor := audit.Actor{AccountID: account.ID, Name: account.Username, Address: audit.ActorOf(ctx).Address}
	issued, err := s.mint(ctx, account.ID, tokens.Login, strings.TrimSpace(method+" "+actor.Address))
	if err != nil {
		return "", err
	}
	detail := audit.Detail{"id": issued.ID, "method": method, "secondFactor": second}
	return issued.Secret, s.Store.Audit.Record(audit.WithActor(ctx, actor), "login.succeed", account.Username, detail)
}

// attempt runs the check of a secret within the guess limits of the context's
// address and of a name, unless that is empty. It audits a refusal as subject's.
func (s *Service) attempt(ctx context.Context, name, subject, method string, check func() error) (err error) {
	settle, err := s.guesses.begin(ctx, name, audit.ActorOf(ctx).Address)
	if err != nil {
		return err
	}
	wrong := false
	defer func() { settle(wrong) }()
	err = check()
	// A spent code was right, so those who lose a race for one have not guessed.
	for _, guess := range []error{ErrBadLogin, ErrBadToken, ErrWrongCode, errWrongPassword} {
		wrong = wrong || errors.Is(err, guess)
	}
	return s.NoteRefusal(ctx, subject, method, err)
}

// NoteRefusal returns err. If that refuses a login, it goes in the audit log.
func (s *Service) NoteRefusal(ctx context.Context, subject, method string, err error) error {
	refusal := fault.From(err)
	if refusal == nil || errors.Is(err, ErrCodeRequired) {
		return err
	}
	// Hanging up must not hide a guess.
	detail := audit.Detail{"method": method, "reason": refusal.Code}
	return errors.Join(err, s.Store.Audit.RecordRefusal(context.WithoutCancel(ctx), subject, detail))
}
