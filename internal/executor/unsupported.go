//go:build !linux && !darwin

package executor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/elowend/elowen/plugins/sdk"
)

const directoryFlag = 0

func unsupported() error {
	return fmt.Errorf("file and shell tools need Linux or macOS, not %s: %w", runtime.GOOS, errors.ErrUnsupported)
}

// Start implements [sdk.Executor]. It always fails on this system.
func (h *Host) Start(context.Context, sdk.Command, io.Writer) (sdk.Process, error) {
	return nil, unsupported()
}

// OpenPipe implements [sdk.Executor]. It always fails on this system.
func (h *Host) OpenPipe(context.Context, sdk.Program) (sdk.Pipe, error) { return nil, unsupported() }

// EndTree always fails on this system.
func EndTree(sdk.ProcessRef) error { return unsupported() }

func openExact(string, int) (*os.File, error) { return nil, unsupported() }
func hasNoSymlinks(string) bool               { return true }
func copyOwner(*os.File, fs.FileInfo)         {}
func (directory) lock()                       {}
