package api

import (
	"context"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/pluginsettings"
	"github.com/elowend/elowen/plugins/sdk"
)

// pluginSettingsRoutes stay outside /plugins/{name}, which is the plugin's own.
func (s *Server) pluginSettingsRoutes() {
	for _, l := range []struct {
		name, path, what string
		layer            pluginsettings.Layer
		audience         audience
	}{
		{"PluginSettings", "/settings/plugins/{name}", "a plugin's settings", pluginsettings.Instance, administrators},
		{"PluginDefaults", "/settings/plugins/{name}/defaults", "the defaults of a plugin's account settings", pluginsettings.Defaults, administrators},
		{"MyPluginSettings", "/me/settings/plugins/{name}", "your settings of a plugin", pluginsettings.Account, anyAccount},
		{"ChatbotPluginSettings", "/users/{id}/settings/plugins/{name}", "a chatbot's settings of a plugin", pluginsettings.Account, administrators},
	} {
		routes := layerRoutes{s, l.layer}
		declare := func(verb, method, summary string) route {
			return route{id: verb + l.name, pattern: method + " " + l.path, summary: summary + l.what, audience: l.audience}
		}
		show, replace, change := declare("get", "GET", "Show "), declare("replace", "PUT", "Replace "), declare("change", "PATCH", "Change ")
		if l.layer == pluginsettings.Account && l.audience == administrators {
			handle(s, show, routes.showForChatbot)
			handle(s, replace, routes.writeForChatbot(true))
			handle(s, change, routes.writeForChatbot(false))
			continue
		}
		handle(s, show, routes.show)
		handle(s, replace, routes.write(true))
		handle(s, change, routes.write(false))
	}
}

// layerRoutes serves one layer of every plugin's settings.
type layerRoutes struct {
	*Server
	layer pluginsettings.Layer
}

type (
	settingsReply = body[contract.PluginSettings]

	byPlugin struct {
		Name string `path:"name"`
	}
	pluginWrite struct {
		Name string `path:"name"`
		Body contract.SettingsChange
	}
	byChatbotPlugin struct {
		ID   string `path:"id"`
		Name string `path:"name"`
	}
	chatbotPluginWrite struct {
		ID   string `path:"id"`
		Name string `path:"name"`
		Body contract.SettingsChange
	}
)

func (r layerRoutes) show(ctx context.Context, in *byPlugin) (*settingsReply, error) {
	return r.serve(ctx, in.Name, callerOf(ctx).AccountID, nil, false)
}

func (r layerRoutes) write(replace bool) func(context.Context, *pluginWrite) (*settingsReply, error) {
	return func(ctx context.Context, in *pluginWrite) (*settingsReply, error) {
		return r.serve(ctx, in.Name, callerOf(ctx).AccountID, &in.Body, replace)
	}
}

func (r layerRoutes) showForChatbot(ctx context.Context, in *byChatbotPlugin) (*settingsReply, error) {
	return r.serve(ctx, in.Name, accountID(in.ID), nil, false)
}

func (r layerRoutes) writeForChatbot(replace bool) func(context.Context, *chatbotPluginWrite) (*settingsReply, error) {
	return func(ctx context.Context, in *chatbotPluginWrite) (*settingsReply, error) {
		return r.serve(ctx, in.Name, accountID(in.ID), &in.Body, replace)
	}
}

// serve makes the change, if there is one, and shows the layer.
func (r layerRoutes) serve(ctx context.Context, plugin string, owner int64, change *contract.SettingsChange, replace bool) (*settingsReply, error) {
	manifest, found := r.Plugins.Manifest(plugin)
	if !found {
		return nil, pluginhost.ErrNotFound
	}
	if r.layer != pluginsettings.Account {
		owner = 0
	} else if err := r.checkOwner(ctx, owner, plugin); err != nil {
		return nil, err
	}
	settings := pluginhost.Settings{Store: r.Store, Vault: r.Vault}
	if change != nil {
		write := pluginhost.Write{Layer: r.layer, AccountID: owner, Revision: change.Revision, Values: pluginhost.Values(change.Values), Replace: replace}
		if err := settings.Write(ctx, manifest, write); err != nil {
			return nil, err
		}
		_ = r.Plugins.Refresh(context.WithoutCancel(ctx), plugin) // the settings hold, and doctor names a source that fails
	}
	view, err := settings.View(ctx, manifest, r.layer, owner)
	return reply(contract.PluginSettings{
		Revision: view.Revision, Declared: append([]sdk.Setting{}, view.Declared...), Values: contract.Object(view.Values), Unreadable: view.Unreadable,
		SecretsSet: append([]string{}, view.SecretsSet...), SecretsUnreadable: append([]string{}, view.SecretsUnreadable...),
	}, err)
}

// checkOwner admits the caller's own settings, and those of a chatbot, which
// cannot set its own. Another person's are closed to administrators too.
func (r layerRoutes) checkOwner(ctx context.Context, owner int64, plugin string) error {
	account, err := r.Store.Accounts.Get(ctx, owner)
	switch {
	case err != nil:
		return err
	case owner != callerOf(ctx).AccountID && account.Kind != accounts.Chatbot:
		return accounts.ErrNotFound
	case !access.Grants(account.Plugins).Has(plugin):
		return pluginhost.ErrNotFound
	}
	return nil
}
