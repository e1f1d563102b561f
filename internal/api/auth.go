package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/tokens"
)

func (s *Server) authRoutes() {
	handle(s, route{id: "login", pattern: "POST /auth/login", summary: "Log in with a password", audience: anyone}, s.login)
	handle(s, route{id: "setup", pattern: "POST /auth/setup", summary: "Choose a password with a one-time link", audience: anyone}, s.setup)
	handle(s, route{id: "logout", pattern: "POST /auth/logout", summary: "End this login"}, s.logout)
	handle(s, route{id: "getLoginMethods", pattern: "GET /auth/methods", summary: "Show how you can log in"}, s.getLoginMethods)
	handle(s, route{id: "changePassword", pattern: "POST /auth/password", summary: "Change your password, and end your other logins"}, s.changePassword)
	handle(s, adminRoute("setPassword", "PUT /users/{id}/password", "Set an account's password, and end its logins", 0), s.setPassword)
	s.tokenRoutes()
	s.totpRoutes()
	s.ssoRoutes()
}

type withCookie struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

// newCookie returns a cookie or, for no value, its removal.
func (s *Server) newCookie(ctx context.Context, name, value, path string, lifetime time.Duration) http.Cookie {
	cookie := http.Cookie{
		Name: name, Value: value, Path: path, HttpOnly: true, SameSite: http.SameSiteLaxMode, MaxAge: int(lifetime / time.Second),
		Secure: s.overHTTPS(callerOf(ctx).request) || strings.HasPrefix(s.PublicURL, "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

func (s *Server) cookie(ctx context.Context, token string) *withCookie {
	return &withCookie{s.newCookie(ctx, loginCookie, token, "/", auth.LoginLifetime)}
}

// withRetryAfter tells a caller who has guessed too often how long to wait.
func withRetryAfter(p *contract.Problem, cause error) error {
	if limited, ok := errors.AsType[*auth.LimitedError](cause); ok {
		return huma.ErrorWithHeaders(p, http.Header{"Retry-After": {strconv.Itoa(limited.Seconds)}})
	}
	return p
}

func (s *Server) login(ctx context.Context, in *body[contract.Login]) (*withCookie, error) {
	token, err := s.Auth.Login(ctx, in.Body.Username, in.Body.Password, in.Body.Code)
	return s.cookie(ctx, token), err
}

func (s *Server) setup(ctx context.Context, in *body[contract.Setup]) (*withCookie, error) {
	token, err := s.Auth.ChoosePassword(ctx, in.Body.Token, in.Body.Password)
	return s.cookie(ctx, token), err
}

func (s *Server) logout(ctx context.Context, _ *none) (*withCookie, error) {
	if who := callerOf(ctx); who.Kind == tokens.Login {
		return s.cookie(ctx, ""), s.Auth.Revoke(ctx, who.AccountID, who.TokenID)
	}
	return s.cookie(ctx, ""), nil
}

func (s *Server) getLoginMethods(ctx context.Context, _ *none) (*body[contract.LoginMethods], error) {
	m, err := s.Auth.Methods(ctx, callerOf(ctx).AccountID)
	return reply(contract.LoginMethods{
		Password: m.Password, TOTP: m.TOTP, RecoveryCodesLeft: m.RecoveryCodesLeft,
		Identities: mapped(m.Identities, func(i accounts.Identity) contract.Identity { return contract.Identity(i) }),
	}, err)
}

func (s *Server) changePassword(ctx context.Context, in *body[contract.PasswordChange]) (*none, error) {
	return nil, s.Auth.ChangePassword(ctx, callerOf(ctx).Identity, in.Body.Current, in.Body.Password)
}

func (s *Server) setPassword(ctx context.Context, in *byIDWith[contract.NewPassword]) (*none, error) {
	return nil, s.Auth.SetPassword(ctx, accountID(in.ID), in.Body.Password)
}
