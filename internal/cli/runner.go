package cli

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/daemon"
)

func (a *app) runnerCommand() *cobra.Command {
	command := leaf("runner", "Run sub-agents for the daemon that starts this", func(context.Context, []string) error {
		return daemon.RunRunner(a.Version, a.Plugins, slog.New(slog.NewTextHandler(a.Stderr, nil)).With("runner", os.Getpid()))
	})
	command.Hidden = true
	return command
}
