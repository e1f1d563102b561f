//go:build !unix

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

var errUnsupported = fmt.Errorf("a private PostgreSQL cluster needs Linux or macOS, so set ELOWEN_DATABASE_URL: %w", errors.ErrUnsupported)

func lockFile(context.Context, string) (*os.File, error) { return nil, errUnsupported }
func sendSignal(int, syscall.Signal) error               { return errUnsupported }
func detach(*exec.Cmd, account)                          {}
func fileOwner(os.FileInfo) (uid, gid int)               { return -1, -1 }
