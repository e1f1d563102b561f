package executor

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func openat2(path string, flag int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flag), Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, path, &how)
}

func openNoSymlinks(location string, flag int) (int, error) {
	fd, err := openat2(location, flag)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return openAndVerify(location, flag)
	}
	return fd, err
}

// openAndVerify serves kernels before 5.6, and containers that forbid openat2.
func openAndVerify(location string, flag int) (int, error) {
	fd, err := unix.Open(location, flag|unix.O_NOFOLLOW, 0)
	if err != nil {
		return -1, err
	}
	if opened, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)); err != nil || opened != location {
		_ = unix.Close(fd)
		return -1, unix.ELOOP
	}
	return fd, nil
}

// hasNoSymlinks saves a look at each part of an ordinary path. The kernel stops
// at the first link, so a part that is absent had none before it.
func hasNoSymlinks(path string) bool {
	fd, err := openat2(path, unix.O_PATH|unix.O_CLOEXEC)
	if err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	_ = unix.Close(fd)
	return true
}
