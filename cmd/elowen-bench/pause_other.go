//go:build !unix

package main

import "errors"

func whilePaused([]int, func() error) error {
	return errors.New("pausing a process is unsupported on this system")
}
