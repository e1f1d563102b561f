//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

var errNotLinux = errors.New("sandboxes need Linux")

// Serve fails, since only Linux has sandboxes.
func Serve([]string) error { return errNotLinux }

func runTethered(_ *exec.Cmd, _ bool, started chan<- error) { started <- errNotLinux }
func ownCgroups() cgroups                                   { return cgroups{} }
func inheritedLimits() []string                             { return nil }
func hasLandlock() bool                                     { return false }
func flush(dir *os.File) error                              { return dir.Sync() }
