// Package sandbox runs the executor in isolation. A sandbox is this same program
// under bubblewrap or in a container, serving the executor over a pipe. The
// daemon's end is a [Pool], and the other is [Serve].
//
// Nothing that comes out of a sandbox is trusted. The daemon opens no path that
// one has named, and follows no link in a directory that one can write.
package sandbox

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/egress"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/projects"
)

const (
	defaultIdle = 5 * time.Minute
	// reviewEvery bounds how long a command outlives its account's membership.
	reviewEvery = 30 * time.Second
)

func unavailable(format string, args ...any) error {
	return fault.New(remote.ErrNoSandbox.Kind, remote.ErrNoSandbox.Code, "this work runs only in a sandbox, and none can start: "+format, args...)
}

// Config is what a pool needs.
type Config struct {
	Store  *store.Store
	Home   home.Dir
	Logger *slog.Logger
	// Command starts a process that calls [Serve] with its further arguments.
	Command []string
	// Private lists what no sandbox sees, beside the home.
	Private []string
	// Bubblewrap names the program, if that is not bwrap.
	Bubblewrap string
	// Idle is how long an unused sandbox stays, if not five minutes.
	Idle time.Duration
	// Barred, if set, replaces the check of the addresses that sandboxes connect to.
	Barred func(netip.Addr) bool
}

// Key identifies a sandbox. Accounts never share one.
type Key struct {
	AccountID int64
	ProjectID string
	ReadOnly  bool
}

// Pool starts a daemon's sandboxes on demand, and stops them when they are idle.
type Pool struct {
	Config
	cgroups func() cgroups
	tasks   sync.WaitGroup

	mu     sync.Mutex
	closed bool
	yards  map[string]*yard
}

// yard holds the sandboxes of one project.
type yard struct {
	// gate is held to start, enter or stop a sandbox. copying is held, before the
	// gate, for all work on snapshots.
	gate, copying lock
	// These change under the pool's mutex, and boxes also under the gate.
	boxes  map[Key]*box
	failed bool
}

// lock is a mutex that can be given up on.
type lock chan struct{}

func (l lock) during(ctx context.Context, work func() error) error {
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// NewPool returns a pool, and starts nothing.
func NewPool(config Config) *Pool {
	if config.Idle == 0 {
		config.Idle = defaultIdle
	}
	if config.Barred == nil {
		config.Barred = egress.Barred
	}
	return &Pool{Config: config, cgroups: sync.OnceValue(ownCgroups), yards: map[string]*yard{}}
}

func (p *Pool) locked(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	work()
}

func (p *Pool) yard(projectID string) *yard {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.yards[projectID] == nil {
		p.yards[projectID] = &yard{gate: make(lock, 1), copying: make(lock, 1), boxes: map[Key]*box{}}
	}
	return p.yards[projectID]
}

// enter returns a sandbox as the account may have it now. It does not count as
// idle until [Pool.leave].
func (p *Pool) enter(ctx context.Context, key Key) (b *box, err error) {
	y := p.yard(key.ProjectID)
	err = y.gate.during(ctx, func() error {
		want, err := p.layoutFor(ctx, key)
		if err != nil {
			return err
		}
		if b = y.boxes[key]; b == nil || !b.serves(want) {
			if b, err = p.replace(ctx, y, key, want); err != nil {
				return err
			}
		}
		p.locked(func() { b.users++ })
		return nil
	})
	return b, err
}

func (p *Pool) leave(b *box) {
	p.locked(func() { b.users, b.lastUsed = b.users-1, time.Now() })
}

func (b *box) serves(want layout) bool { return b.peer.Online() && reflect.DeepEqual(b.layout, want) }

// replace needs the gate.
func (p *Pool) replace(ctx context.Context, y *yard, key Key, want layout) (*box, error) {
	p.stop(y, key)
	var closed bool
	if p.locked(func() { closed = p.closed }); closed {
		return nil, unavailable("Elowen is shutting down")
	}
	var b *box
	err := p.prepare(key, want)
	if err == nil {
		b, err = p.start(ctx, want)
	}
	p.locked(func() {
		if y.failed = errors.Is(err, remote.ErrNoSandbox); err == nil {
			y.boxes[key] = b
		}
	})
	return b, err
}

// stop returns once nothing runs in a sandbox any more. It needs the gate.
func (p *Pool) stop(y *yard, key Key) {
	if b := y.boxes[key]; b != nil {
		b.stop()
		p.locked(func() { delete(y.boxes, key) })
	}
}

// vacated does work with a project's sandboxes stopped, and keeps new ones waiting.
func (p *Pool) vacated(ctx context.Context, y *yard, work func() error) error {
	return y.gate.during(ctx, func() error {
		for key := range y.boxes {
			p.stop(y, key)
		}
		return work()
	})
}

func (p *Pool) allYards() []*yard {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.yards))
}

// Running counts a project's sandboxes.
func (p *Pool) Running(projectID string) (count int) {
	y := p.yard(projectID)
	p.locked(func() { count = len(y.boxes) })
	return count
}

// Run reviews the sandboxes until ctx ends.
func (p *Pool) Run(ctx context.Context) {
	for ticks := time.Tick(min(p.Idle/2, reviewEvery)); ; {
		select {
		case <-ticks:
			p.Review(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// Review stops the sandboxes that are idle, and those that would not be started
// as they are any more. Call it after a change to what they may see.
func (p *Pool) Review(ctx context.Context) {
	for _, y := range p.allYards() {
		_ = y.gate.during(ctx, func() error { // the next review does what this one gave up on
			for key, b := range y.boxes {
				if p.isIdle(b) || p.isOutdated(ctx, key, b) {
					p.stop(y, key)
				}
			}
			return nil
		})
	}
}

func (p *Pool) isIdle(b *box) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return b.users == 0 && time.Since(b.lastUsed) >= p.Idle
}

// isOutdated spares a sandbox while the database is away.
func (p *Pool) isOutdated(ctx context.Context, key Key, b *box) bool {
	want, err := p.layoutFor(ctx, key)
	return errors.Is(err, projects.ErrNotFound) || errors.Is(err, remote.ErrNoSandbox) || err == nil && !b.serves(want)
}

// Remove stops a project's sandboxes, and removes its home directory and
// snapshots. It leaves the project's files, and is safe to repeat.
func (p *Pool) Remove(ctx context.Context, projectID string) error {
	y := p.yard(projectID)
	return y.copying.during(ctx, func() error { return p.vacated(ctx, y, p.estate(projectID).removeAllButFiles) })
}

// Close stops every sandbox, and starts no more.
func (p *Pool) Close() {
	p.locked(func() { p.closed = true })
	var stopping sync.WaitGroup
	for _, y := range p.allYards() {
		stopping.Go(func() { _ = p.vacated(context.Background(), y, func() error { return nil }) })
	}
	stopping.Wait()
	p.tasks.Wait()
}
