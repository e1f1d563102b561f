package api

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store/accounts"
)

func (s *Server) meRoutes() {
	handle(s, route{id: "getMe", pattern: "GET /me", summary: "Show your account"}, s.getMe)
	handle(s, route{id: "changeMe", pattern: "PATCH /me", summary: "Change your instructions"}, s.changeMe)
	handle(s, route{id: "getMySettings", pattern: "GET /me/settings", summary: "Show your own settings"}, s.getMySettings)
	handle(s, route{id: "changeMySettings", pattern: "PATCH /me/settings", summary: "Change your own settings"}, s.changeMySettings)
	handle(s, route{id: "resetMySettings", pattern: "POST /me/settings/reset", summary: "Drop all your own settings"}, s.resetMySettings)
}

func (s *Server) account(ctx context.Context) (accounts.Account, error) {
	return s.Store.Accounts.Get(ctx, callerOf(ctx).AccountID)
}

func (s *Server) getMe(ctx context.Context, _ *none) (*body[contract.Me], error) {
	account, err := s.account(ctx)
	if err != nil {
		return nil, err
	}
	users, err := s.viewUsers(ctx, account)
	if err != nil {
		return nil, err
	}
	return reply(contract.Me{User: users[0], Instructions: account.Instructions}, nil)
}

func (s *Server) changeMe(ctx context.Context, in *body[contract.MeChange]) (*body[contract.Me], error) {
	if err := s.Store.Accounts.SetInstructions(ctx, callerOf(ctx).AccountID, in.Body.Instructions); err != nil {
		return nil, err
	}
	return s.getMe(ctx, nil)
}

func (s *Server) getMySettings(ctx context.Context, _ *none) (*body[contract.PersonalSettings], error) {
	account, err := s.account(ctx)
	if err != nil {
		return nil, err
	}
	own := settings.ReadLayer(account.Settings)
	view := contract.PersonalSettings{Revision: account.SettingsRevision, Values: contract.Object(own.Values), Unreadable: own.Unreadable}
	effective, err := json.Marshal(s.Settings.Current().With(account.PresetSettings, account.Settings))
	if err == nil {
		err = json.Unmarshal(effective, &view.Effective)
	}
	maps.DeleteFunc(view.Effective, func(name string, _ json.RawMessage) bool { return !slices.Contains(settings.PersonalNames(), name) })
	return reply(view, err)
}

func (s *Server) changeMySettings(ctx context.Context, in *body[contract.SettingsChange]) (*body[contract.PersonalSettings], error) {
	account, err := s.account(ctx)
	if err != nil {
		return nil, err
	}
	if account.SettingsRevision != in.Body.Revision {
		return nil, accounts.ErrStale
	}
	document, err := settings.ReadLayer(account.Settings).Patched(settings.Patch(in.Body.Values))
	if err != nil {
		return nil, err
	}
	if model := (settings.Values{}).With(document).DefaultModel; model != "" && in.Body.Values["defaultModel"] != nil {
		if _, err := s.Conversations.ChooseModel(ctx, account, model, ""); err != nil {
			return nil, err
		}
	}
	return s.saveMySettings(ctx, document, in.Body.Revision)
}

func (s *Server) resetMySettings(ctx context.Context, in *body[contract.Revision]) (*body[contract.PersonalSettings], error) {
	return s.saveMySettings(ctx, "{}", in.Body.Revision)
}

func (s *Server) saveMySettings(ctx context.Context, document string, revision int64) (*body[contract.PersonalSettings], error) {
	if err := s.Store.Accounts.SetSettings(ctx, callerOf(ctx).AccountID, document, revision); err != nil {
		return nil, err
	}
	return s.getMySettings(ctx, nil)
}
