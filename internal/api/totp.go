package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
)

func (s *Server) totpRoutes() {
	handle(s, route{id: "beginTOTP", pattern: "POST /auth/totp", summary: "Get a secret for an authenticator app"}, s.beginTOTP)
	handle(s, route{id: "confirmTOTP", pattern: "POST /auth/totp/confirm", summary: "Turn two-factor login on"}, s.confirmTOTP)
	handle(s, route{id: "disableTOTP", pattern: "POST /auth/totp/disable", summary: "Turn two-factor login off"}, s.disableTOTP)
	handle(s, adminRoute("resetTOTP", "DELETE /users/{id}/totp", "Turn an account's two-factor login off, and end its logins", 0), s.resetTOTP)
}

func (s *Server) beginTOTP(ctx context.Context, _ *none) (*body[contract.Enrolment], error) {
	secret, uri, err := s.Auth.BeginTOTP(ctx, callerOf(ctx).Identity)
	return reply(contract.Enrolment{Secret: secret, URI: uri}, err)
}

func (s *Server) confirmTOTP(ctx context.Context, in *body[contract.Code]) (*body[contract.RecoveryCodes], error) {
	codes, err := s.Auth.ConfirmTOTP(ctx, callerOf(ctx).Identity, in.Body.Code)
	return reply(contract.RecoveryCodes{RecoveryCodes: codes}, err)
}

func (s *Server) disableTOTP(ctx context.Context, in *body[contract.Code]) (*none, error) {
	return nil, s.Auth.DisableTOTP(ctx, callerOf(ctx).Identity, in.Body.Code)
}

func (s *Server) resetTOTP(ctx context.Context, in *byID) (*none, error) {
	return nil, s.Auth.ResetTOTP(ctx, accountID(in.ID))
}
