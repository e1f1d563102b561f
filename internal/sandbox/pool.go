// Package sandbox runs the executor in isolation.
package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/elowend/elowen/internal/home"
)

// Config is what a pool needs.
type Config struct{ Home home.Dir }

// Pool keeps a daemon's sandboxes.
type Pool struct{ Config }

// NewPool returns a pool, and starts nothing.
func NewPool(config Config) *Pool { return &Pool{config} }

// Remove stops a project's sandboxes, and removes its home directory and
// snapshots. It leaves the project's files, and is safe to repeat.
func (p *Pool) Remove(_ context.Context, projectID string) error {
	dir := p.Home.Project(projectID)
	return errors.Join(os.RemoveAll(filepath.Join(dir, "home")), os.RemoveAll(filepath.Join(dir, "snapshots")))
}
