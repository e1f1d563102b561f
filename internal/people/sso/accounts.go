package sso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
)

// suffixRoom is kept free in a username for a suffix such as "-2".
const suffixRoom = 8

var (
	errNoAccount = fault.New(fault.Forbidden, "sso_no_account",
		"no account is linked to that identity, and none is created until an administrator sets ssoDefaultProjects or ssoNewPersonalProject")
	errLastMethod = fault.New(fault.Conflict, "last_login_method", "this account has no password, so it could not log in again")
)

// provision gives an identity an account, unless it has one. It never takes an
// existing account for the same person because of a name.
func (s *Service) provision(ctx context.Context, identity accounts.Identity, name string) error {
	values := s.auth.Settings.Current()
	want := people.NewAccount{Username: name, Identity: &identity, PersonalProject: values.SSONewPersonalProject}
	if len(values.SSODefaultProjects) > 0 {
		want.ProjectIDs = values.SSODefaultProjects
	}
	for n := 2; ; n++ {
		if _, err := s.auth.Store.Accounts.GetByIdentity(ctx, identity); !errors.Is(err, accounts.ErrNotFound) {
			return err
		}
		if want.ProjectIDs == nil && !want.PersonalProject {
			return errNoAccount
		}
		// The same person may be signing in twice at once.
		if _, err := s.people.Create(ctx, want); !errors.Is(err, accounts.ErrUsernameTaken) && !errors.Is(err, accounts.ErrIdentityTaken) {
			return err
		}
		want.Username = fmt.Sprintf("%s-%d", name, n)
	}
}

// username keeps what a username can hold. Accented letters lose their accents.
func username(suggested string) string {
	name := strings.Join(strings.FieldsFunc(norm.NFKD.String(suggested), people.NotInUsername), "")
	return cmp.Or(name[:min(len(name), people.MaxUsernameLength-suffixRoom)], "user")
}

// link gives an identity to the caller who began the flow, if they are still logged in.
func (s *Service) link(ctx context.Context, caller auth.Identity, identity accounts.Identity) error {
	store := s.auth.Store
	return store.DB.Tx(ctx, func(ctx context.Context) error {
		who, err := s.auth.Recheck(ctx, caller)
		if err != nil {
			return err
		}
		if linked, err := store.Accounts.GetByIdentity(ctx, identity); err == nil && linked.ID == who.AccountID {
			return nil
		}
		if err := store.Accounts.Link(ctx, who.AccountID, identity); err != nil {
			return err
		}
		ctx = audit.WithActor(ctx, audit.Actor{AccountID: who.AccountID, Name: who.Username, Address: audit.ActorOf(ctx).Address})
		return store.Audit.Record(ctx, "identity.link", who.Username, audit.Detail{"issuer": identity.Issuer, "subject": identity.Subject})
	})
}

// Unlink removes an account's identities at the provider.
func (s *Service) Unlink(ctx context.Context, accountID int64) error {
	store := s.auth.Store
	return store.DB.Tx(ctx, func(ctx context.Context) error {
		provider, err := store.SSO.Get(ctx)
		if err != nil {
			return err
		}
		account, err := store.Accounts.Lock(ctx, accountID)
		if err != nil {
			return err
		}
		if err := store.Accounts.Unlink(ctx, accountID, provider.Issuer); err != nil {
			return err
		} else if account.PasswordHash == "" {
			return errLastMethod
		}
		return store.Audit.Record(ctx, "identity.unlink", account.Username, audit.Detail{"issuer": provider.Issuer})
	})
}
