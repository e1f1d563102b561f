package people

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/presets"
)

var errStalePreset = fault.New(fault.Conflict, "stale_revision", "the preset has changed since it was read: read it again")

// SavePreset creates a preset or, given an id and the revision that was read,
// replaces one. Its accounts change in the same transaction.
func (s *Service) SavePreset(ctx context.Context, preset presets.Preset, values settings.Patch) (saved presets.Preset, err error) {
	if preset.Name = journal.OneLine(preset.Name); preset.Name == "" {
		return saved, fault.New(fault.Invalid, "invalid_preset", "a preset needs a name")
	}
	if preset.Settings, err = settings.ReadLayer("").Patched(values); err != nil {
		return saved, err
	}
	err = s.change(ctx, func(ctx context.Context) error {
		if preset.ID == "" {
			preset.ID, preset.Revision = ids.New(), 0
		} else if before, err := s.store.Presets.Get(ctx, preset.ID); err != nil {
			return err
		} else if before.Revision != preset.Revision {
			return errStalePreset
		}
		if err := s.validate(ctx, Grants{preset.Tools, preset.Plugins, preset.Models, preset.ProjectIDs}); err != nil {
			return err
		}
		if err := s.publish(ctx, preset); err != nil {
			return err
		}
		saved, err = s.store.Presets.Get(ctx, preset.ID)
		return err
	})
	return saved, err
}

// publish stores a preset's next revision, and copies it onto its accounts.
func (s *Service) publish(ctx context.Context, preset presets.Preset) error {
	preset.Revision++
	if err := s.store.Presets.Save(ctx, preset); err != nil {
		return err
	}
	followers, err := s.eachFollower(ctx, preset.ID, func(account *accounts.Account) error { return s.copyPreset(ctx, preset, account) })
	if err != nil {
		return err
	}
	return s.store.Audit.Record(ctx, "preset.save", preset.Name, audit.Detail{
		"revision": preset.Revision, "default": preset.IsDefault, "accounts": followers,
		"tools": preset.Tools, "plugins": preset.Plugins, "models": preset.Models, "projectIds": preset.ProjectIDs,
	})
}

// DeletePreset removes a preset. Its accounts keep their grants.
func (s *Service) DeletePreset(ctx context.Context, id string) error {
	return s.change(ctx, func(ctx context.Context) error {
		preset, err := s.store.Presets.Get(ctx, id)
		if err != nil {
			return err
		}
		followers, err := s.eachFollower(ctx, id, func(account *accounts.Account) error {
			detach(account)
			return nil
		})
		if err != nil {
			return err
		}
		if err := s.store.Presets.Delete(ctx, id); err != nil {
			return err
		}
		return s.store.Audit.Record(ctx, "preset.delete", preset.Name, audit.Detail{"accounts": followers})
	})
}

// PruneModels takes the models of one provider that it no longer offers out of
// the presets, so that a later model of the same name is not granted by accident.
func (s *Service) PruneModels(ctx context.Context, provider string, offered []string) error {
	gone := func(name string) bool {
		id, ours := strings.CutPrefix(name, provider+"/")
		return ours && (len(offered) == 0 || (!strings.Contains(id, "*") && !slices.Contains(offered, id)))
	}
	return s.change(ctx, func(ctx context.Context) error {
		all, err := s.store.Presets.List(ctx)
		if err != nil {
			return err
		}
		for _, before := range all {
			after := before
			after.Models = slices.DeleteFunc(slices.Clone(before.Models), gone)
			if gone(settings.Values{}.With(before.Settings).DefaultModel) {
				if after.Settings, err = settings.ReadLayer(before.Settings).Patched(settings.Patch{"defaultModel": json.RawMessage("null")}); err != nil {
					return err
				}
			}
			if len(after.Models) == len(before.Models) && after.Settings == before.Settings {
				continue
			}
			if err := s.publish(ctx, after); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachFollower changes a preset's accounts in id order, and returns their names.
func (s *Service) eachFollower(ctx context.Context, presetID string, change func(*accounts.Account) error) (names []string, err error) {
	all, err := s.store.Accounts.List(ctx, 0, 0)
	if err != nil {
		return nil, err
	}
	for _, account := range all {
		if account.PresetID != presetID {
			continue
		}
		if err := change(&account); err != nil {
			return nil, err
		}
		if _, err := s.store.Accounts.Save(ctx, account); err != nil {
			return nil, err
		}
		s.recheck(ctx, account.ID)
		names = append(names, account.Username)
	}
	return names, nil
}

// copyPreset gives an account a preset's grants, settings and projects. A person
// keeps their personal projects, and their oldest one if they would have none.
func (s *Service) copyPreset(ctx context.Context, preset presets.Preset, account *accounts.Account) error {
	follow(account, preset)
	current, err := s.store.Projects.ListFor(ctx, account.ID)
	if err != nil {
		return err
	}
	keep := slices.Clone(preset.ProjectIDs)
	for _, project := range current {
		if project.OwnedBy(account.ID) {
			keep = append(keep, project.ID)
		}
	}
	if len(keep) == 0 && len(current) > 0 {
		keep = []string{current[0].ID}
	}
	return s.store.Projects.SetMemberships(ctx, account.ID, keep)
}

func follow(account *accounts.Account, preset presets.Preset) {
	account.PresetID, account.PresetSettings = preset.ID, preset.Settings
	account.Tools, account.Plugins, account.Models = preset.Tools, preset.Plugins, preset.Models
}

func detach(account *accounts.Account) { account.PresetID, account.PresetSettings = "", "" }
