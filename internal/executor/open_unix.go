//go:build linux || darwin

package executor

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const directoryFlag = unix.O_DIRECTORY

// openExact opens an absolute path, and fails if any part of it is a symlink. It
// does not wait for the other end of a FIFO.
func openExact(location string, flag int) (*os.File, error) {
	for {
		fd, err := openNoSymlinks(location, flag|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY)
		switch {
		case err == nil:
			return os.NewFile(uintptr(fd), location), nil
		case errors.Is(err, unix.ELOOP):
			return nil, errSwapped
		case !errors.Is(err, unix.EINTR):
			return nil, err
		}
	}
}

// lock keeps other executors from writing in the directory until it is closed.
// It gives up on a lock that some other program holds for long.
func (d directory) lock() {
	for range 250 {
		if err := unix.Flock(int(d.file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// copyOwner does what it can, since only root may give a file away.
func copyOwner(file *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
