//go:build unix

package cli

import (
	"errors"
	"os/exec"
	"syscall"
)

// startDetached gives a process its own session, out of this terminal's reach.
func startDetached(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command.Start()
}

func terminate(pid int) error {
	if err := syscall.Kill(pid, syscall.SIGTERM); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}
