//go:build !unix

package cli

import (
	"errors"
	"os/exec"
)

var errNoLocalDaemon = errors.New("a daemon is unsupported on this system: run `elowen login URL` to use one elsewhere")

func startDetached(*exec.Cmd) error { return errNoLocalDaemon }

func terminate(int) error { return errNoLocalDaemon }
