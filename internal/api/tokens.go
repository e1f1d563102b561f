package api

import (
	"cmp"
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/tokens"
)

func (s *Server) tokenRoutes() {
	handle(s, route{id: "createToken", pattern: "POST /auth/tokens", summary: "Create a token", status: created}, s.createToken)
	handle(s, route{id: "listTokens", pattern: "GET /auth/tokens", summary: "List your tokens and logins"}, s.listTokens)
	handle(s, route{id: "revokeToken", pattern: "DELETE /auth/tokens/{id}", summary: "Revoke a token, or end a login"}, s.revokeToken)
}

func (s *Server) createToken(ctx context.Context, in *body[contract.NewToken]) (*body[contract.IssuedToken], error) {
	issued, err := s.Auth.CreateToken(ctx, callerOf(ctx).AccountID, cmp.Or(tokens.Kind(in.Body.Kind), tokens.API), in.Body.Name)
	return reply(contract.IssuedToken{ID: issued.ID, Token: issued.Secret}, err)
}

func (s *Server) listTokens(ctx context.Context, _ *none) (*body[contract.List[contract.Token]], error) {
	who := callerOf(ctx)
	live, err := s.Store.Tokens.List(ctx, who.AccountID)
	return all(mapped(live, func(t tokens.Summary) contract.Token {
		view := contract.Token{ID: t.ID, Kind: string(t.Kind), Name: t.Name, Current: t.ID == who.TokenID, CreatedAt: t.CreatedAt.UTC()}
		if t.ExpiresAt != nil {
			view.ExpiresAt = new(t.ExpiresAt.UTC())
		}
		return view
	}), err)
}

func (s *Server) revokeToken(ctx context.Context, in *byID) (*none, error) {
	return nil, s.Auth.Revoke(ctx, callerOf(ctx).AccountID, in.ID)
}
