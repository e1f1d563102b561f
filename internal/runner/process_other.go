//go:build !unix

package runner

import (
	"errors"
	"io"
	"os/exec"
)

var errUnsupported = errors.New("runners are not supported on this system")

func startInGroup(*exec.Cmd) error { return errUnsupported }

func killGroup(int) {}

// Attach fails: this system has no runners.
func Attach() (io.ReadWriteCloser, error) { return nil, errUnsupported }
