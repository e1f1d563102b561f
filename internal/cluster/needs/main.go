// Command needs prints the shell command that installs PostgreSQL, or nothing
// when a server is there or could be had from conda-forge. The Makefile runs
// what it prints.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/elowend/elowen/internal/cluster"
)

func main() {
	ctx, cfg := context.Background(), cluster.Config{Progress: os.Stderr}
	_, err := cluster.Find(ctx, cfg)
	if _, missing := errors.AsType[*cluster.NotFoundError](err); missing {
		_, err = cluster.Provide(ctx, cfg)
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	missing, ok := errors.AsType[*cluster.NotFoundError](err)
	if !ok || missing.Command == "" {
		os.Exit(1)
	}
	fmt.Println(missing.Command)
}
