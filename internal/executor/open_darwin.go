package executor

import "golang.org/x/sys/unix"

func openNoSymlinks(location string, flag int) (int, error) {
	return unix.Open(location, flag|unix.O_NOFOLLOW_ANY, 0)
}

// hasNoSymlinks has no quick answer here, so each part of a path is looked at.
func hasNoSymlinks(string) bool { return false }
