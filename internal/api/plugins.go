package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/plugins/sdk"
)

// pluginCatalogRoutes stay outside /plugins/{name}, which is the plugin's own.
func (s *Server) pluginCatalogRoutes() {
	handle(s, route{id: "listPlugins", pattern: "GET /plugins", summary: "List the plugins and tools that you are granted"}, s.listPlugins)
	handle(s, adminRoute("switchPlugin", "PUT /settings/plugins/{name}/state", "Enable or disable a plugin", 0), s.switchPlugin)
	handle(s, adminRoute("uninstallPlugin", "DELETE /settings/plugins/{name}", "Remove all that is stored for a plugin that is disabled or gone", 0), s.uninstallPlugin)
}

func (s *Server) listPlugins(ctx context.Context, _ *none) (*body[contract.List[contract.Plugin]], error) {
	account, err := s.account(ctx)
	// An administrator sees everything, in order to enable and grant it.
	visible := slices.DeleteFunc(s.Plugins.Plugins(), func(status pluginhost.Status) bool {
		return !account.Admin && (!status.Enabled || !access.Grants(account.Plugins).Has(status.Name))
	})
	return all(mapped(visible, func(status pluginhost.Status) contract.Plugin { return viewPlugin(ctx, status, account) }), err)
}

type pluginSwitch struct {
	Name string `path:"name"`
	Body contract.PluginSwitch
}

func (s *Server) switchPlugin(ctx context.Context, in *pluginSwitch) (*body[contract.Plugin], error) {
	if err := s.Plugins.Switch(ctx, in.Name, in.Body.Enabled); err != nil {
		return nil, err
	}
	statuses := s.Plugins.Plugins()
	status := statuses[slices.IndexFunc(statuses, func(status pluginhost.Status) bool { return status.Name == in.Name })]
	account, err := s.account(ctx)
	if err == nil && in.Body.Grant && !viewPlugin(ctx, status, account).Granted {
		grants := people.Grants{Tools: withGrants(account.Tools, status.Tools...), Plugins: withGrants(account.Plugins, status.Name)}
		account, err = s.People.Change(ctx, account.ID, people.Change{Revision: account.Revision, Grants: grants})
	}
	return reply(viewPlugin(ctx, status, account), err)
}

func withGrants(have access.Grants, names ...string) []string {
	return append(slices.Clone(have), slices.DeleteFunc(slices.Clone(names), have.Has)...)
}

func (s *Server) uninstallPlugin(ctx context.Context, in *byPlugin) (*none, error) {
	return nil, s.Plugins.Uninstall(ctx, in.Name)
}

func viewPlugin(ctx context.Context, status pluginhost.Status, to accounts.Account) contract.Plugin {
	words := translated(status.Manifest, callerOf(ctx).request.Header.Get("Accept-Language"))
	granted := slices.DeleteFunc(append([]string{}, status.Tools...), func(name string) bool { return !access.Grants(to.Tools).Has(name) })
	hasPlugin := access.Grants(to.Plugins).Has(status.Name)
	view := contract.Plugin{
		Name: status.Name, Version: status.Version, Label: words.Label, Description: words.Description, Icon: status.Icon, Tools: granted,
		Capabilities: mapped(status.Capabilities, func(c sdk.Capability) string { return string(c) }),
		Enabled:      status.Enabled, Granted: hasPlugin && len(granted) == len(status.Tools), Problem: textOf(status.Err),
	}
	if to.Admin {
		view.Tools = append([]string{}, status.Tools...)
	}
	if status.Page != nil && status.Running && hasPlugin {
		if view.Page = (&contract.PluginPage{Title: status.Page.Title}); status.Page.Files != nil {
			view.Page.URL = pluginPrefix + status.Name + pluginhost.PagePath
		}
		if count := status.Page.Badge; count != nil {
			_ = pluginhost.Protect(func() (err error) { // the list is of use without it
				view.Page.Badge, err = count(ctx, strconv.FormatInt(to.ID, 10))
				return err
			})
		}
	}
	return view
}

// translated takes the first language that the plugin has, with its region or
// without. Browsers list theirs by preference.
func translated(m sdk.Manifest, acceptLanguage string) sdk.Labels {
	own := sdk.Labels{Label: cmp.Or(m.Label, m.Name), Description: m.Description}
	for accepted := range strings.SplitSeq(acceptLanguage, ",") {
		tag, _, _ := strings.Cut(strings.TrimSpace(accepted), ";")
		language, _, _ := strings.Cut(tag, "-")
		for _, wanted := range []string{tag, language} {
			for locale, words := range m.Locales {
				if strings.EqualFold(locale, wanted) {
					return sdk.Labels{Label: cmp.Or(words.Label, own.Label), Description: cmp.Or(words.Description, own.Description)}
				}
			}
		}
		if strings.EqualFold(language, "en") { // which is the manifest's own
			break
		}
	}
	return own
}
