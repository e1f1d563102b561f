package daemon

import (
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/sandbox"
)

func (d *daemon) newSandboxPool() (*sandbox.Pool, error) {
	idle, err := d.duration("ELOWEN_SANDBOX_IDLE")
	return sandbox.NewPool(sandbox.Config{
		Store: d.store, Home: d.Home, Logger: d.Logger, Command: d.SandboxCommand, Idle: idle,
		Private: slices.Concat(d.denied, d.database.SocketDirs()), Bubblewrap: strings.TrimSpace(d.Getenv("ELOWEN_BWRAP")),
	}), err
}
