package cli

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

func describePlugin(p contract.Plugin) string {
	if !p.Enabled {
		return cmp.Or(p.Problem, "disabled")
	}
	return cmp.Or(p.Problem, "ready")
}

func (a *app) pluginEnableCommand() *cobra.Command {
	var grant bool
	command := leaf("enable NAME", "Enable a plugin, and offer you its grant", func(ctx context.Context, args []string) error {
		var plugin contract.Plugin
		enable := func() error {
			return a.call(ctx, http.MethodPut, client.Route("settings", "plugins", args[0], "state"), contract.PluginSwitch{Enabled: true, Grant: grant}, &plugin)
		}
		if err := enable(); err != nil {
			return err
		}
		if console := a.openConsole(); !plugin.Granted && console != nil {
			line, _ := console.readLine(ctx, "Grant it and its tools to yourself? [y/N] ") // the end of input is a no
			if grant = parseDecision(line, false) == once; grant {
				if err := enable(); err != nil {
					return err
				}
			}
		}
		if a.out.linef("Enabled the plugin %s", plugin.Name); !plugin.Granted {
			a.notef(yellow, "You are not granted it, or all its tools. To be, run this again with --grant.")
		}
		return nil
	})
	command.Flags().BoolVar(&grant, "grant", false, "grant it and its tools to yourself")
	return command
}

func (a *app) pluginDisableCommand() *cobra.Command {
	return leaf("disable NAME", "Disable a plugin, and keep its data", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodPut, client.Route("settings", "plugins", args[0], "state"), contract.PluginSwitch{}, "Disabled the plugin "+args[0])
	})
}

func (a *app) pluginUninstallCommand() *cobra.Command {
	var yes bool
	command := leaf("uninstall NAME", "Delete a disabled plugin's data, settings and secrets", func(ctx context.Context, args []string) error {
		if !yes {
			if err := a.confirm(ctx, "Delete the data, settings and secrets of the plugin "+args[0]+"?"); err != nil {
				return err
			}
		}
		return a.change(ctx, http.MethodDelete, client.Route("settings", "plugins", args[0]), nil, "Deleted all that was stored for the plugin "+args[0])
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}
