package daemon

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Conceal keeps this process's environment and memory, which hold keys, from
// the other processes of its user: the agent's commands are among them. It acts
// on the whole process, so [Run] leaves it to a program that only serves.
func Conceal() error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("hide the daemon's memory from its commands: %w", err)
	}
	return nil
}
