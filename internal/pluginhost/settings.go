package pluginhost

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/pluginsettings"
	"github.com/elowend/elowen/internal/store/secrets"
	"github.com/elowend/elowen/internal/vault"
	"github.com/elowend/elowen/plugins/sdk"
)

var errSettingsUnreadable = fault.New(fault.Conflict, "settings_unreadable", "the plugin's stored settings cannot be read: replace them whole")

// Settings keeps plugins' settings: values in a document, and secrets in the vault.
type Settings struct {
	Store *store.Store
	Vault vault.Secrets
}

// View is one layer as people see it, without any secret.
type View struct {
	Revision          int64
	Declared          []sdk.Setting
	Values            Values
	SecretsSet        []string
	SecretsUnreadable []string
	// Unreadable says that the stored values are damaged, and are not shown.
	Unreadable bool
}

// View reads one layer of a plugin's settings.
func (s Settings) View(ctx context.Context, manifest sdk.Manifest, layer pluginsettings.Layer, accountID int64) (view View, err error) {
	err = s.Store.DB.Snapshot(ctx, func(ctx context.Context) error {
		d, err := s.read(ctx, manifest, layer, accountID)
		if view = (View{Revision: d.revision, Declared: d.declared, Values: d.values, Unreadable: d.unreadable}); d.unreadable {
			view.Values = Values{}
		}
		return errors.Join(err, s.eachSecret(ctx, d, func(name, _ string, problem error) error {
			if view.SecretsSet = append(view.SecretsSet, name); problem != nil {
				view.SecretsUnreadable = append(view.SecretsUnreadable, name)
			}
			return nil
		}))
	})
	return view, err
}

// Write is a change to one layer. A secret that is absent or blank is kept, and
// a null clears it.
type Write struct {
	Layer     pluginsettings.Layer
	AccountID int64
	Revision  int64
	Values    Values
	// Replace drops the values, other than secrets, that the write leaves out.
	Replace bool
}

// Write commits values, secrets and the next revision together.
func (s Settings) Write(ctx context.Context, manifest sdk.Manifest, w Write) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		d, err := s.read(ctx, manifest, w.Layer, w.AccountID)
		switch {
		case err != nil:
			return err
		case d.revision != w.Revision:
			return pluginsettings.ErrStale
		case w.Replace:
			clear(d.values)
		case d.unreadable:
			return errSettingsUnreadable
		}
		return s.save(ctx, d, w.Values)
	})
}

func (s Settings) save(ctx context.Context, d document, change Values) error {
	toVault, err := d.apply(change)
	if err != nil {
		return err
	}
	maps.Copy(d.values, d.retired)
	text, err := json.Marshal(d.values)
	if err != nil {
		return err
	}
	if d.key.AccountID != 0 {
		if err := s.Store.Accounts.Hold(ctx, d.key.AccountID); err != nil {
			return err
		}
	}
	if err := s.Store.PluginSettings.Replace(ctx, d.key, string(text), d.revision); err != nil {
		return err
	}
	for name, value := range toVault {
		if value == nil {
			err = s.Vault.Delete(ctx, d.secretRef(name))
		} else {
			err = s.Vault.Set(ctx, d.secretRef(name), *value)
		}
		if err != nil {
			return err
		}
	}
	return s.Store.Audit.Record(ctx, "plugin.settings", d.key.Plugin, audit.Detail{
		"layer": d.key.Layer, "accountId": d.key.AccountID, "revision": d.revision + 1, "secrets": slices.Sorted(maps.Keys(toVault)),
	})
}

func (s Settings) read(ctx context.Context, manifest sdk.Manifest, layer pluginsettings.Layer, accountID int64) (document, error) {
	key := pluginsettings.Key{Plugin: manifest.Name, Layer: layer, AccountID: accountID}
	text, revision, err := s.Store.PluginSettings.Get(ctx, key)
	if err != nil {
		return document{}, err
	}
	return parseDocument(key, declaredIn(manifest, layer), text, revision), nil
}

// eachSecret visits the secrets that are set, with why one cannot be read.
func (s Settings) eachSecret(ctx context.Context, d document, visit func(name, value string, problem error) error) error {
	for _, setting := range d.declared {
		if setting.Type != sdk.SettingSecret || d.key.Layer == pluginsettings.Defaults {
			continue
		}
		value, err := s.Vault.Get(ctx, d.secretRef(setting.Name))
		if errors.Is(err, secrets.ErrNotFound) {
			continue
		}
		if err == nil || fault.From(err) != nil {
			err = visit(setting.Name, value, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SecureSettings moves the secrets that are stored as plaintext into the vault,
// and names the stored keys that no plugin declares. It runs at boot.
func (r *Registry) SecureSettings(ctx context.Context, s Settings) error {
	keys, err := s.Store.PluginSettings.Keys(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		manifest, found := r.Manifest(key.Plugin)
		if !found {
			continue
		}
		err := s.Store.DB.Tx(ctx, func(ctx context.Context) error {
			d, err := s.read(ctx, manifest, key.Layer, key.AccountID)
			for name := range d.retired {
				r.services.Logger.Warn("a plugin does not know a stored setting, which is kept", "plugin", key.Plugin, "setting", name)
			}
			if err != nil || len(d.plaintext) == 0 {
				return err
			}
			return s.save(ctx, d, nil)
		})
		if fault.From(err) != nil { // a locked vault must cost nothing
			r.services.Logger.Error("a plugin's secret stays in plaintext, and is not used", "plugin", key.Plugin, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
