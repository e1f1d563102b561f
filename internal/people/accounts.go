package people

import (
	"context"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
)

var errPresetAndGrants = fault.New(fault.Invalid, "preset_and_grants", "choose a preset or grants, not both: editing grants detaches an account from its preset")

// Change sets what is not nil.
type Change struct {
	// Revision, unless zero, must be the account's.
	Revision int64
	Admin    *bool
	Disabled *bool
	// MonthlyCap points to nil to remove the cap.
	MonthlyCap **int64
	// Grants that are chosen detach the account from its preset.
	Grants
	// PresetID points to "" to detach the account, which keeps its grants.
	PresetID *string
}

// Change alters an account. It holds from the next tool call and the next
// request to a model, also in a running turn.
func (s *Service) Change(ctx context.Context, id int64, change Change) (account accounts.Account, err error) {
	err = s.change(ctx, func(ctx context.Context) error {
		if account, err = s.store.Accounts.Lock(ctx, id); err != nil {
			return err
		}
		if change.Revision != 0 && change.Revision != account.Revision {
			return accounts.ErrStale
		}
		if err := s.apply(ctx, change, &account); err != nil {
			return err
		}
		if account, err = s.store.Accounts.Save(ctx, account); err != nil {
			return err
		}
		if err := s.checkAnAdminRemains(ctx); err != nil {
			return err
		}
		s.recheck(ctx, id)
		return s.record(ctx, "account.change", account)
	})
	return account, err
}

func (s *Service) apply(ctx context.Context, change Change, account *accounts.Account) error {
	if change.Admin != nil {
		account.Admin = *change.Admin
	}
	if change.Disabled != nil {
		account.Disabled = *change.Disabled
	}
	if change.MonthlyCap != nil {
		account.MonthlyCap = *change.MonthlyCap
	}
	attaches := change.PresetID != nil && *change.PresetID != ""
	switch {
	case account.Kind == accounts.Chatbot && (account.Admin || attaches):
		return errChatbot
	case attaches && change.chooses():
		return errPresetAndGrants
	case attaches:
		preset, err := s.store.Presets.Get(ctx, *change.PresetID)
		if err != nil {
			return err
		}
		return s.copyPreset(ctx, preset, account)
	case change.PresetID != nil || change.chooses():
		detach(account)
	}
	if err := s.validate(ctx, change.Grants); err != nil {
		return err
	}
	if change.applyTo(account); change.ProjectIDs == nil {
		return nil
	}
	return s.store.Projects.SetMemberships(ctx, account.ID, change.ProjectIDs)
}

// Delete removes an account with its secrets and conversations. It returns the
// conversations, whose turns and files the caller must see to, as to its
// projects. Usage and the audit log stay.
func (s *Service) Delete(ctx context.Context, id int64) (deleted []conversations.Conversation, err error) {
	err = s.change(ctx, func(ctx context.Context) error {
		account, err := s.store.Accounts.Lock(ctx, id)
		if err != nil {
			return err
		}
		if deleted, err = s.store.Conversations.OfAccount(ctx, id); err != nil {
			return err
		}
		if err := s.lockParentsFirst(ctx, deleted); err != nil {
			return err
		}
		if err := s.store.Accounts.Delete(ctx, id); err != nil {
			return err
		}
		if err := s.checkAnAdminRemains(ctx); err != nil {
			return err
		}
		s.recheck(ctx, id)
		return s.store.Audit.Record(ctx, "account.delete", account.Username, nil)
	})
	return deleted, err
}

// lockParentsFirst takes conversations in the order that their own work does.
// Left to the cascade, they would be taken after the account, for which a turn
// that holds one may be waiting.
func (s *Service) lockParentsFirst(ctx context.Context, all []conversations.Conversation) error {
	slices.SortStableFunc(all, func(a, b conversations.Conversation) int { return len(a.Ancestors) - len(b.Ancestors) })
	for _, c := range all {
		if _, err := s.store.Conversations.Lock(ctx, c.ID); err != nil && !errors.Is(err, conversations.ErrNotFound) {
			return err
		}
	}
	return nil
}

// ResetSpend starts an account's month again from zero.
func (s *Service) ResetSpend(ctx context.Context, id int64) error {
	return s.store.DB.Tx(ctx, func(ctx context.Context) error {
		account, err := s.store.Accounts.Lock(ctx, id)
		if err != nil {
			return err
		}
		if err := s.store.Usage.ResetSpend(ctx, id); err != nil {
			return err
		}
		return s.store.Audit.Record(ctx, "account.reset-spend", account.Username, nil)
	})
}
