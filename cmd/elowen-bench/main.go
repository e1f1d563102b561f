// Command elowen-bench measures the real binary over HTTP, on private clusters
// with fsync on, against the scripted provider. It prints a Markdown table, and
// fails on an error but never on a missed target. `elowen-bench chaos` is the
// fault run, on the same rig. Both need Linux's /proc.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := start(ctx)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "elowen-bench:", err)
		os.Exit(1)
	}
}

func start(ctx context.Context) error {
	if os.Getenv(floorVariable) != "" {
		return runFloor(ctx, os.Stdin)
	}
	if len(os.Args) > 1 && os.Args[1] == chaosCommand {
		o, err := parseChaosOptions(os.Args[2:], os.Stderr)
		if err != nil {
			return err
		}
		return runChaos(ctx, o, os.Stdout)
	}
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if err != nil {
		return err
	}
	return run(ctx, o, os.Stdout, os.Stderr)
}
