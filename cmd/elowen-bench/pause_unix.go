//go:build unix

package main

import (
	"errors"
	"os"
	"syscall"
)

// whilePaused holds each process by a handle, so that an id which is reused in
// the meantime gets no signal.
func whilePaused(pids []int, during func() error) (err error) {
	for _, pid := range pids {
		p, _ := os.FindProcess(pid) // never fails on Unix
		defer func() { err = errors.Join(err, unlessGone(p.Signal(syscall.SIGCONT)), p.Release()) }()
		if err := unlessGone(p.Signal(syscall.SIGSTOP)); err != nil {
			return err
		}
	}
	return during()
}
