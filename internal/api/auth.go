package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/store/tokens"
)

func (s *Server) authRoutes() {
	handle(s, route{id: "login", pattern: "POST /auth/login", summary: "Log in with a password", audience: anyone}, s.login)
	handle(s, route{id: "setup", pattern: "POST /auth/setup", summary: "Choose a password with a one-time link", audience: anyone}, s.setup)
	handle(s, route{id: "logout", pattern: "POST /auth/logout", summary: "End this login"}, s.logout)
}

type withCookie struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (s *Server) cookie(ctx context.Context, token string) *withCookie {
	cookie := http.Cookie{
		Name: loginCookie, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		MaxAge: int(auth.LoginLifetime / time.Second),
		Secure: callerOf(ctx).request.TLS != nil || strings.HasPrefix(s.PublicURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return &withCookie{cookie}
}

func (s *Server) login(ctx context.Context, in *body[contract.Login]) (*withCookie, error) {
	token, err := s.Auth.Login(ctx, in.Body.Username, in.Body.Password)
	return s.cookie(ctx, token), err
}

func (s *Server) setup(ctx context.Context, in *body[contract.Setup]) (*withCookie, error) {
	token, err := s.Auth.ChoosePassword(ctx, in.Body.Token, in.Body.Password)
	return s.cookie(ctx, token), err
}

func (s *Server) logout(ctx context.Context, _ *none) (*withCookie, error) {
	if who := callerOf(ctx); who.Kind == tokens.Login {
		return s.cookie(ctx, ""), s.Store.Tokens.Delete(ctx, who.AccountID, who.TokenID)
	}
	return s.cookie(ctx, ""), nil
}
