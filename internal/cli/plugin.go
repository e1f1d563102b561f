package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/plugins/sdk"
)

func (a *app) pluginCommand() *cobra.Command {
	list := listing[contract.Plugin]{
		usage: "list", summary: "List the plugins and their tools", none: "You are granted no plugin.", fetch: from[contract.Plugin](a, "/plugins"),
		heading: []string{"NAME", "VERSION", "TOOLS", "STATE"},
		row: func(p contract.Plugin) []string {
			return []string{p.Name, p.Version, describeList(p.Tools), describePlugin(p)}
		},
	}
	return group("plugin", "Look after plugins", list.command(a),
		a.pluginEnableCommand(), a.pluginDisableCommand(), a.pluginUninstallCommand(), a.pluginNewCommand(),
		group("settings", "Show and change a plugin's settings", a.pluginShowCommand(), a.pluginSetCommand(), a.pluginResetCommand()))
}

// pluginLayer is one layer of a plugin's settings, as it was read.
type pluginLayer struct {
	contract.PluginSettings
	plugin, path string
}

// layerCommand is a command that works on the layer which its flags choose.
func (a *app) layerCommand(usage, summary string, run func(context.Context, pluginLayer, []string) error) *cobra.Command {
	var defaults, personal bool
	var chatbot string
	var command *cobra.Command
	command = leaf(usage, summary, func(ctx context.Context, args []string) error {
		layer := pluginLayer{plugin: args[0], path: client.Route("settings", "plugins", args[0])}
		switch {
		case defaults:
			layer.path += "/defaults"
		case personal:
			layer.path = "/me" + layer.path
		case command.Flags().Changed("chatbot"):
			user, err := a.findUser(ctx, chatbot)
			if err != nil {
				return err
			} else if user.Kind != "chatbot" {
				return fmt.Errorf("%s is no chatbot: a person changes their own settings with --personal", user.Username)
			}
			layer.path = client.Route("users", user.ID) + layer.path
		}
		return untilCurrent(ctx, func() error {
			fresh := layer
			if err := a.call(ctx, http.MethodGet, layer.path, nil, &fresh.PluginSettings); err != nil {
				return err
			}
			return run(ctx, fresh, args[1:])
		})
	})
	command.Flags().BoolVar(&defaults, "defaults", false, "the defaults of its account settings, not the instance's settings")
	command.Flags().BoolVar(&personal, "personal", false, "your own settings")
	command.Flags().StringVar(&chatbot, "chatbot", "", "the settings of the chatbot of this `NAME`")
	command.MarkFlagsMutuallyExclusive("defaults", "personal", "chatbot")
	return command
}

func (a *app) pluginShowCommand() *cobra.Command {
	var asJSON bool
	command := a.layerCommand("show NAME", "Show a plugin's settings, but no secret", func(_ context.Context, layer pluginLayer, _ []string) error {
		if layer.Unreadable {
			a.log.styledf(yellow, "The stored settings are damaged. `elowen plugin settings reset` replaces them.")
		}
		switch {
		case asJSON:
			return a.out.json(layer.PluginSettings)
		case len(layer.Declared) == 0:
			a.log.linef("%s has no such settings.", layer.plugin)
			return nil
		}
		rows := [][]string{{"NAME", "TYPE", "VALUE", "ABOUT"}}
		for _, s := range layer.Declared {
			rows = append(rows, []string{s.Name, string(s.Type), layer.describe(s), cmp.Or(s.Description, s.Label)})
		}
		a.out.table(rows)
		return nil
	})
	jsonFlag(command, &asJSON)
	return command
}

func (l pluginLayer) describe(s sdk.Setting) string {
	switch {
	case slices.Contains(l.SecretsUnreadable, s.Name):
		return "unreadable: set it again"
	case slices.Contains(l.SecretsSet, s.Name):
		return "set"
	case l.Values[s.Name] != nil:
		return string(l.Values[s.Name])
	case s.Default != nil:
		return "not set (built in: " + termtext.JSON(s.Default) + ")"
	}
	return "not set"
}

// declared finds a setting. It does not repeat an unknown name, which may be a
// misplaced secret.
func (l pluginLayer) declared(name string) (sdk.Setting, error) {
	var names []string
	for _, s := range l.Declared {
		if names = append(names, s.Name); s.Name == name {
			return s, nil
		}
	}
	return sdk.Setting{}, usagef("%s has no setting of that name here: it has %s", l.plugin, describeList(names))
}

func (a *app) pluginSetCommand() *cobra.Command {
	var secrets []string
	command := a.layerCommand("set NAME [SETTING=VALUE...]", "Change a plugin's settings", func(ctx context.Context, layer pluginLayer, pairs []string) error {
		if len(pairs)+len(secrets) == 0 {
			return usagef("say what to set: SETTING=VALUE, or --secret SETTING=VAR")
		}
		change := contract.SettingsChange{Revision: layer.Revision, Values: contract.Object{}}
		for i, pair := range slices.Concat(pairs, secrets) {
			name, text, hasText := strings.Cut(pair, "=")
			s, err := layer.declared(name)
			switch {
			case err != nil:
			case i >= len(pairs):
				change.Values[name], err = a.readPluginSecret(ctx, s, text)
			case !hasText && s.Type != sdk.SettingSecret:
				err = usagef("%[1]s needs a value: %[1]s=VALUE", name)
			default:
				change.Values[name], err = parseSetting(s, text)
			}
			if err != nil {
				return err
			}
		}
		return a.change(ctx, http.MethodPatch, layer.path, change, "Changed the settings of "+layer.plugin)
	})
	command.Example = "  elowen plugin settings set search results=5 --secret apiKey=SEARCH_KEY"
	command.Flags().StringArrayVar(&secrets, "secret", nil, "a secret that is in a variable, as `SETTING=VAR`; without =VAR it is asked for")
	return command
}

// parseSetting reads text as the type that a setting is declared with.
func parseSetting(s sdk.Setting, text string) (json.RawMessage, error) {
	switch s.Type {
	case sdk.SettingSecret:
		return nil, usagef("%[1]s is secret, and so is never an argument: give --secret %[1]s=VAR", s.Name)
	case sdk.SettingNumber:
		var number *float64
		if json.Unmarshal([]byte(text), &number) != nil || number == nil {
			return nil, usagef("%s takes a number, not %q", s.Name, text)
		}
		return json.RawMessage(text), nil
	case sdk.SettingBoolean:
		on, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return nil, usagef("%s takes true or false, not %q", s.Name, text)
		}
		return json.Marshal(on)
	case sdk.SettingText:
	}
	return json.Marshal(text)
}

func (a *app) readPluginSecret(ctx context.Context, s sdk.Setting, variable string) (_ json.RawMessage, err error) {
	if s.Type != sdk.SettingSecret {
		return nil, usagef("%[1]s is not kept secret: give %[1]s=VALUE", s.Name)
	}
	var secret string
	if variable != "" {
		secret, err = a.secretFrom("--secret", variable)
	} else if console := a.openConsole(); console != nil {
		secret, err = console.readSecret(ctx, s.Name+" (hidden): ")
	}
	if err != nil {
		return nil, err
	} else if secret == "" {
		return nil, usagef("%[1]s needs a value: name its variable with --secret %[1]s=VAR", s.Name)
	}
	return json.Marshal(secret)
}

func (a *app) pluginResetCommand() *cobra.Command {
	const summary = "Clear some of a plugin's settings, or all with their secrets"
	return a.layerCommand("reset NAME [SETTING...]", summary, func(ctx context.Context, layer pluginLayer, names []string) error {
		method, change := http.MethodPatch, contract.SettingsChange{Revision: layer.Revision, Values: contract.Object{}}
		if len(names) == 0 { // a PUT keeps the secrets that it leaves out
			method, names = http.MethodPut, slices.Concat(layer.SecretsSet, layer.SecretsUnreadable)
		}
		for _, name := range names {
			if _, err := layer.declared(name); err != nil {
				return err
			}
			change.Values[name] = json.RawMessage("null")
		}
		return a.change(ctx, method, layer.path, change, "Reset the settings of "+layer.plugin)
	})
}
