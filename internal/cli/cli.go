// Package cli is the elowen command line.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/daemon"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/plugins/sdk"
)

// Config is the build and the process that a command runs in.
type Config struct {
	Version        string
	Plugins        []sdk.Plugin
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
}

// Run runs one command line and returns its exit code.
func Run(args []string, config Config) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	root := &cobra.Command{Use: "elowen", SilenceUsage: true}
	var listen string
	serve := &cobra.Command{Use: "serve", Short: "Run the daemon in the foreground", RunE: func(*cobra.Command, []string) error {
		dir, err := home.Find(config.Getenv)
		if err != nil {
			return err
		}
		return daemon.Run(ctx, daemon.Options{
			Home: dir, Listen: listen, Version: config.Version, Plugins: config.Plugins, Getenv: config.Getenv,
			Out: config.Stdout, Logger: slog.New(slog.NewTextHandler(config.Stderr, nil)),
		})
	}}
	serve.Flags().StringVar(&listen, "listen", "", "the `HOST:PORT` to serve on")
	root.AddCommand(serve, &cobra.Command{Use: "version", Short: "Print the version", RunE: func(*cobra.Command, []string) error {
		_, err := fmt.Fprintln(config.Stdout, "elowen", config.Version)
		return err
	}})
	root.SetArgs(args)
	if root.Execute() != nil {
		return 1
	}
	return 0
}
