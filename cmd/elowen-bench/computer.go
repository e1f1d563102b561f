package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
)

// computer is a real `elowen connect` on this machine. It offers the rig's
// workspace, so that work on it and on the host leaves its traces in one place.
type computer struct {
	// id is also its project's.
	id      string
	process *exec.Cmd
}

// pair returns once a computer is online, which reaches the daemon at url.
func (r *rig) pair(ctx context.Context, url string) error {
	userHome := filepath.Join(string(r.home), "computer")
	if err := os.Mkdir(userHome, 0o700); err != nil {
		return err
	}
	process := exec.Command(r.binary, "connect", "--name", "computer", "--dir", r.home.Workspace())
	process.Env = append(instance.CleanEnv(), "HOME="+userHome, "ELOWEN_URL="+url, "ELOWEN_TOKEN="+r.api.Token)
	process.Stderr = r.echo
	if err := process.Start(); err != nil {
		return err
	}
	r.computer = &computer{process: process}
	return r.awaitComputer(ctx)
}

func (r *rig) awaitComputer(ctx context.Context) (err error) {
	var list contract.List[contract.Computer]
	online := func() bool {
		err = r.api.Call(ctx, http.MethodGet, "/computers", nil, &list)
		return err == nil && len(list.Items) > 0 && list.Items[0].Online
	}
	if !await(ctx, recoveryLimit, online) {
		return errors.Join(err, fmt.Errorf("the computer did not connect within %s", recoveryLimit))
	}
	r.computer.id = list.Items[0].ID
	return nil
}

func (c *computer) quit() {
	if c != nil && c.process.Process.Signal(syscall.SIGTERM) == nil {
		_ = c.process.Wait() // what it had to say is in the log
	}
}
