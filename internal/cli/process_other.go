//go:build !unix

package cli

import (
	"errors"
	"os/exec"
)

var errNoLocalDaemon = errors.New("a daemon is unsupported on this system: set ELOWEN_URL and ELOWEN_TOKEN to use one elsewhere")

func startDetached(*exec.Cmd) error { return errNoLocalDaemon }

func terminate(int) error { return errNoLocalDaemon }
