package main

import (
	"context"
	"os"
	"sync"

	"github.com/elowend/elowen/internal/testkit/instance"
)

// daemon is the real binary, which a test can kill and start again.
type daemon struct {
	binary, listen string
	env            []string

	mu      sync.Mutex
	process *instance.Process
}

func (d *daemon) start(ctx context.Context) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.process == nil {
		d.process, err = instance.Launch(ctx, d.binary, d.env, os.Stderr, "--listen", d.listen)
	}
	return err
}

func (d *daemon) kill() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.process != nil {
		_ = d.process.End(os.Kill) // which is how it exits
		d.process = nil
	}
}
