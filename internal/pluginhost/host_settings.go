package pluginhost

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/pluginsettings"
)

// reading reads from one snapshot, or else in the plugin's own transaction.
func (h *host) reading(ctx context.Context, read func(context.Context) error) error {
	if h.store().DB.InTransaction(ctx) {
		return read(ctx)
	}
	return h.store().DB.Snapshot(ctx, read)
}

func (h *host) Settings(ctx context.Context, into any) error {
	return h.reading(ctx, func(ctx context.Context) error {
		return h.resolve(ctx, into, pluginsettings.Key{Layer: pluginsettings.Instance})
	})
}

func (h *host) AccountSettings(ctx context.Context, accountID string, into any) error {
	id, store := AccountID(accountID), h.store()
	return h.reading(ctx, func(ctx context.Context) error {
		account, err := store.Accounts.Get(ctx, id)
		if err != nil {
			return err
		}
		own := pluginsettings.Key{Layer: pluginsettings.Account, AccountID: id}
		if account.Kind == accounts.Chatbot { // what is meant for colleagues is not for visitors
			return h.resolve(ctx, into, own)
		}
		return h.resolve(ctx, into, pluginsettings.Key{Layer: pluginsettings.Defaults}, own)
	})
}

// resolve lays the layers over the declared defaults, in order.
func (h *host) resolve(ctx context.Context, into any, layers ...pluginsettings.Key) error {
	settings, resolved := h.services.Settings, map[string]any{}
	for _, setting := range declaredIn(h.manifest, layers[0].Layer) {
		resolved[setting.Name] = setting.Default
	}
	for _, key := range layers {
		d, err := settings.read(ctx, h.manifest, key.Layer, key.AccountID)
		if err != nil {
			return err
		} else if d.unreadable {
			return errSettingsUnreadable
		}
		for name, value := range d.values {
			resolved[name] = value
		}
		err = settings.eachSecret(ctx, d, func(name, value string, problem error) error {
			if resolved[name] = value; problem != nil {
				return fmt.Errorf("the secret %q: %w", name, problem)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	text, err := json.Marshal(resolved)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
