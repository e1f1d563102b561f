// Package sso signs people in through an OpenID Connect provider.
package sso

import (
	"context"
	"crypto/cipher"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/secrets"
	stored "github.com/elowend/elowen/internal/store/sso"
)

const requestTimeout = 15 * time.Second

var (
	errBadIssuer = fault.New(fault.Invalid, "invalid_issuer", "the issuer must be an https URL without a query (http only on this machine)")
	errAnyTenant = fault.New(fault.Invalid, "multi_tenant_issuer",
		"that issuer stands for many organizations: use https://login.microsoftonline.com/TENANT-ID/v2.0 with your directory's id")
	errNoSecret = fault.New(fault.Invalid, "client_secret_required", "give the client secret: a stored one is kept only for the same issuer and client id")
)

// Service holds the provider's configuration, and runs sign-ins.
type Service struct {
	auth   *auth.Service
	people *people.Service
	http   *http.Client
	// sealer's key dies with the process, and so do sign-ins under way.
	sealer     cipher.AEAD
	discovered atomic.Pointer[discovery]
}

type discovery struct {
	issuer string
	*oidc.Provider
}

// New returns the service. It contacts nobody until someone signs in.
func New(auth *auth.Service, people *people.Service) (*Service, error) {
	sealer, err := newSealer()
	return &Service{auth: auth, people: people, http: &http.Client{Timeout: requestTimeout}, sealer: sealer}, err
}

func clientSecret() secrets.Ref { return secrets.Ref{Scope: "core:sso", Name: "clientSecret"} }

// Configure sets the provider. A blank secret keeps the stored one.
func (s *Service) Configure(ctx context.Context, provider stored.Provider, secret string) error {
	if err := checkIssuer(provider.Issuer); err != nil {
		return err
	}
	return s.change(ctx, func(ctx context.Context) error {
		before, err := s.auth.Store.SSO.Get(ctx)
		switch {
		case err != nil && !errors.Is(err, stored.ErrNotFound):
			return err
		case secret == "" && before != provider:
			return errNoSecret
		case secret != "":
			if err := s.auth.Vault.Set(ctx, clientSecret(), secret); err != nil {
				return err
			}
		}
		if err := s.auth.Store.SSO.Set(ctx, provider); err != nil {
			return err
		}
		return s.auth.Store.Audit.Record(ctx, "sso.configure", provider.Issuer, audit.Detail{"clientId": provider.ClientID, "newSecret": secret != ""})
	})
}

// Remove turns single sign-on off. Accounts keep their identities and logins.
func (s *Service) Remove(ctx context.Context) error {
	return s.change(ctx, func(ctx context.Context) error {
		provider, err := s.auth.Store.SSO.Get(ctx)
		if err != nil {
			return err
		}
		if err := errors.Join(s.auth.Store.SSO.Delete(ctx), s.auth.Vault.Delete(ctx, clientSecret())); err != nil {
			return err
		}
		return s.auth.Store.Audit.Record(ctx, "sso.remove", provider.Issuer, nil)
	})
}

// change takes the settings' lock, so that a secret stays with its issuer.
func (s *Service) change(ctx context.Context, apply func(context.Context) error) error {
	defer s.discovered.Store(nil)
	return s.auth.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := s.auth.Store.Settings.Lock(ctx); err != nil {
			return err
		}
		return apply(ctx)
	})
}

func checkIssuer(issuer string) error {
	u, err := url.Parse(issuer)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return errBadIssuer
	}
	host := strings.ToLower(u.Hostname())
	ip, _ := netip.ParseAddr(host)
	if local := host == "localhost" || ip.IsLoopback(); u.Scheme != "https" && (u.Scheme != "http" || !local) {
		return errBadIssuer
	}
	tenant, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(u.Path, "/")), "/")
	if strings.Contains(host, ".microsoftonline.") && slices.Contains([]string{"common", "organizations", "consumers"}, tenant) {
		return errAnyTenant
	}
	return nil
}

// client is the provider, ready to be spoken to.
type client struct {
	*discovery
	oauth2.Config
}

func (s *Service) connect(ctx context.Context, redirectURL string) (*client, error) {
	var provider stored.Provider
	var secret string
	err := s.auth.Store.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		if provider, err = s.auth.Store.SSO.Get(ctx); err == nil {
			secret, err = s.auth.Vault.Get(ctx, clientSecret())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	found, err := s.discover(ctx, provider.Issuer)
	if err != nil {
		return nil, err
	}
	return &client{found, oauth2.Config{
		ClientID: provider.ClientID, ClientSecret: secret, Endpoint: found.Endpoint(), RedirectURL: redirectURL,
		Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}}, nil
}

func (s *Service) discover(ctx context.Context, issuer string) (*discovery, error) {
	if known := s.discovered.Load(); known != nil && known.issuer == issuer {
		return known, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.http), issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fault.New(fault.Upstream, "sso_issuer_mismatch", "the provider calls itself %.200q: an administrator must set the issuer to exactly that", mismatch.Discovered)
	} else if err != nil {
		return nil, fault.New(fault.Upstream, "sso_unreachable", "the provider's discovery document cannot be read: %s", cause(err))
	}
	found := &discovery{issuer, provider}
	s.discovered.Store(found)
	return found, nil
}

// cause leaves out the body of a provider's reply, which may quote what was sent.
func cause(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err.Error()
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return errorCode(refusal.ErrorCode)
	}
	return "the reply is not that of an OpenID Connect provider"
}

// errorCode passes on what looks like one of OAuth's error codes.
func errorCode(code string) string {
	if code == "" || len(code) > 40 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return "no reason was given"
	}
	return code
}
