package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/turn"
	"github.com/elowend/elowen/internal/vault"
)

const (
	// share is how many runs every runner has before the pool grows.
	share = 16
	// maxRecent bounds the conversations that a runner is remembered for.
	maxRecent = 4096
	// startPause is how long no runner is started after one has failed to.
	startPause = 5 * time.Second
)

var errNoRunner = errors.New("no runner can be started")

// Config is what a [Pool] works with.
type Config struct {
	// Size is the most runners that there are at once.
	Size int
	// Command starts a process that calls [Attach] and [Serve], with this Version.
	Command []string
	Version string
	// Output takes what runners print.
	Output io.Writer
	// Setup reaches each runner's [Assemble] as JSON, over its pipe.
	Setup any
	// Timeout is how long a runner may be silent, and Idle how long it is kept
	// without work. Zero means 10 and 30 seconds.
	Timeout, Idle time.Duration

	Revisions func() Revisions
	Secrets   vault.Secrets
	Events    events.Publisher
	Logger    *slog.Logger
}

// Pool is the daemon's runners. It starts empty, and implements [turn.Runners].
type Pool struct {
	Config
	open  context.Context
	end   context.CancelFunc
	lives sync.WaitGroup

	mu    sync.Mutex
	links []*link // oldest first
	// failedAt is when the latest start failed, or zero if it did not.
	failedAt time.Time
}

// NewPool returns a pool, which must be closed.
func NewPool(config Config) *Pool {
	config.Timeout, config.Idle = cmp.Or(config.Timeout, 10*time.Second), cmp.Or(config.Idle, 30*time.Second)
	p := &Pool{Config: config}
	p.open, p.end = context.WithCancel(context.Background())
	return p
}

// Run has a runner carry out a claim.
func (p *Pool) Run(work context.Context, a turn.Assignment) (turn.Report, error) {
	l := p.assign(a)
	if l == nil {
		return turn.Report{}, errNoRunner
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(l.runs, a.Claim.ID)
		l.idleSince = time.Now()
	}()
	return l.run(work, a)
}

func (p *Pool) assign(a turn.Assignment) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := a.Claim.ID
	chosen := p.choose(id)
	if chosen == nil {
		return nil
	}
	for _, l := range p.links {
		delete(l.recent, id)
	}
	if len(chosen.recent) >= maxRecent {
		clear(chosen.recent)
	}
	chosen.runs[id], chosen.recent[id] = a, true
	return chosen
}

// choose prefers the runner that has the conversation's session. It fills the
// older runners first, so that the newer ones fall idle when the load drops.
func (p *Pool) choose(id string) *link {
	hasRoom := func(l *link) bool { return len(l.runs) < share }
	canGrow := len(p.links) < p.Size && time.Since(p.failedAt) > startPause && p.open.Err() == nil
	if i := slices.IndexFunc(p.links, func(l *link) bool { return l.recent[id] }); i >= 0 && (hasRoom(p.links[i]) || !canGrow) {
		return p.links[i]
	}
	if i := slices.IndexFunc(p.links, hasRoom); i >= 0 {
		return p.links[i]
	}
	if canGrow {
		l := p.newLink()
		p.links = append(p.links, l)
		p.lives.Go(l.live)
		return l
	}
	if len(p.links) == 0 {
		return nil
	}
	return slices.MinFunc(p.links, func(a, b *link) int { return len(a.runs) - len(b.runs) })
}

// noteStart warns once for a whole series of failed starts.
func (p *Pool) noteStart(l *link, pid int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		l.pid, p.failedAt = pid, time.Time{}
		return
	}
	if p.failedAt.IsZero() && p.open.Err() == nil {
		p.Logger.Warn("a runner cannot be started, so sub-agents run in the daemon", "error", err)
	}
	p.failedAt = time.Now()
	p.drop(l)
}

// retire takes a runner out of the pool if it has long had no work.
func (p *Pool) retire(l *link) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := len(l.runs) == 0 && time.Since(l.idleSince) >= p.Idle
	if idle {
		p.drop(l)
	}
	return idle
}

func (p *Pool) remove(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(l)
}

func (p *Pool) drop(l *link) {
	p.links = slices.DeleteFunc(p.links, func(other *link) bool { return other == l })
}

// Status describes a runner.
type Status struct {
	PID int
	// Children are the conversations that it is running now.
	Children []string
}

// Runners lists the runners that have started, oldest first.
func (p *Pool) Runners() []Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []Status
	for _, l := range p.links {
		status := Status{PID: l.pid, Children: make([]string, 0, len(l.runs))}
		for id := range l.runs {
			status.Children = append(status.Children, id)
		}
		if slices.Sort(status.Children); l.pid != 0 {
			all = append(all, status)
		}
	}
	return all
}

// Close ends every runner at once, and waits until they are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.lives.Wait()
}
