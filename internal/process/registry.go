// Package process keeps track of the commands that conversations run. A command
// is recorded before it begins and until all of its tree is gone, and each
// background command reports its exit once, whatever happens to the daemon.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxPerConversation = 16
	// The output of the last maxRetained background commands to end stays
	// readable for retention.
	maxRetained = 32
	retention   = 30 * time.Minute
)

// Config holds what a [Registry] needs.
type Config struct {
	Store Store
	// Changed, if set, is called after each change of a conversation's list, with
	// no lock held. It must not block.
	Changed func(conversationID string)
	Logger  *slog.Logger
}

// Registry holds the processes of all conversations.
type Registry struct {
	store   Store
	changed func(conversationID string)
	logger  *slog.Logger

	life    context.Context // bounds the writes that no caller waits for
	endLife context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	running  map[string][]*command // by conversation, oldest first
	retained []*command
}

// NewRegistry returns an empty registry. It starts no goroutine.
func NewRegistry(config Config) *Registry {
	r := &Registry{
		store:   config.Store,
		changed: config.Changed,
		logger:  cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		running: map[string][]*command{},
	}
	if r.changed == nil {
		r.changed = func(string) {}
	}
	r.life, r.endLife = context.WithCancel(context.Background())
	return r
}

// For returns one conversation's view, which starts commands on exec.
func (r *Registry) For(conversationID string, exec sdk.Executor) sdk.Processes {
	return &conversation{registry: r, id: conversationID, exec: exec}
}

// List returns what a conversation is running, oldest first.
func (r *Registry) List(conversationID string) []sdk.ProcessInfo {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := make([]sdk.ProcessInfo, 0, len(r.running[conversationID]))
	for _, c := range r.running[conversationID] {
		if info := c.describe(); info.PID != 0 {
			list = append(list, info)
		}
	}
	return list
}

// Detach moves a foreground command to the background, as a job.
func (r *Registry) Detach(conversationID, id string) error {
	c, err := r.find(conversationID, id)
	if err != nil {
		return err
	}
	c.detach()
	return nil
}

// Kill ends a command's whole tree, and waits until its quiet exit is stored.
func (r *Registry) Kill(ctx context.Context, conversationID, id string) error {
	c, err := r.find(conversationID, id)
	if err != nil {
		return err
	}
	c.end(errKilled)
	return await(ctx, c.done)
}

// StopConversation ends a conversation's foreground commands and jobs, and its
// services too if asked. It returns when their quiet exits are stored, or when
// ctx ends; they are stored later in that case.
func (r *Registry) StopConversation(ctx context.Context, conversationID string, services bool) {
	r.mu.Lock()
	commands := slices.Clone(r.running[conversationID])
	r.mu.Unlock()
	commands = slices.DeleteFunc(commands, func(c *command) bool { return c.service && !services })
	for _, c := range commands {
		c.end(errStopped)
	}
	for _, c := range commands {
		if await(ctx, c.done) != nil {
			return
		}
	}
}

// Recover ends what a dead daemon left running, and gives each background
// command its exit. Call it once, before any command is run.
func (r *Registry) Recover(ctx context.Context) error {
	records, err := r.store.Unfinished(ctx)
	if err != nil {
		return fmt.Errorf("list unfinished processes: %w", err)
	}
	var recovering sync.WaitGroup
	for _, record := range records {
		recovering.Go(func() { r.recoverOne(ctx, record) })
	}
	recovering.Wait()
	return nil
}

func (r *Registry) recoverOne(ctx context.Context, record Record) {
	// A sandbox has died with its daemon, and a computer ends its own on connecting.
	if record.StartTime != 0 {
		if err := executor.EndTree(sdk.ProcessRef{PID: record.PID, StartTime: record.StartTime}); err != nil {
			r.logger.Warn("cannot end a process from before the restart", "process", record.ID, "error", err)
		}
	}
	var exit *Exit
	if record.Mode != sdk.ProcessForeground {
		exit = &Exit{Text: headline(record, "was interrupted by a restart of Elowen and no longer runs") +
			"\nIts output is lost and its outcome is unknown: check before repeating it."}
	}
	if r.store.Finish(ctx, record, exit) != nil {
		r.workers.Go(func() { r.finish(record, exit) })
	}
}

// Close ends every command and stores the exits. Those that are not stored when
// ctx ends are left to [Registry.Recover].
func (r *Registry) Close(ctx context.Context) {
	r.mu.Lock()
	r.closed = true
	for _, commands := range r.running {
		for _, c := range commands {
			c.end(errShutdown)
		}
	}
	r.mu.Unlock()
	defer r.endLife()
	defer context.AfterFunc(ctx, r.endLife)()
	r.workers.Wait()
}

// admit gives a command its place in the list. The caller must then see to it
// that remove is called.
func (r *Registry) admit(c *command) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return errors.New("the daemon is shutting down")
	}
	if len(r.running[c.conversationID]) >= maxPerConversation {
		return fmt.Errorf("this conversation already has %d processes, which is the limit: end one first", maxPerConversation)
	}
	r.running[c.conversationID] = append(r.running[c.conversationID], c)
	r.workers.Add(1)
	return nil
}

func (r *Registry) remove(c *command, retain bool) {
	r.mu.Lock()
	r.running[c.conversationID] = without(r.running[c.conversationID], c)
	if len(r.running[c.conversationID]) == 0 {
		delete(r.running, c.conversationID)
	}
	if retain {
		r.retained = append(r.retained, c)
		r.retained = slices.Delete(r.retained, 0, max(0, len(r.retained)-maxRetained))
		id := c.id // the timer must not keep the output alive
		time.AfterFunc(retention, func() { r.forget(id) })
	}
	r.mu.Unlock()
	r.changed(c.conversationID)
	c.end(nil)
	close(c.done)
	r.workers.Done()
}

func (r *Registry) forget(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.retained = slices.DeleteFunc(r.retained, func(c *command) bool { return c.id == id })
}

func (r *Registry) find(conversationID, id string) (*command, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range slices.Concat(r.running[conversationID], r.retained) {
		if c.id == id && c.conversationID == conversationID {
			return c, nil
		}
	}
	return nil, fmt.Errorf("%w: %.40q", sdk.ErrNoProcess, id)
}

func without(commands []*command, unwanted *command) []*command {
	return slices.DeleteFunc(commands, func(c *command) bool { return c == unwanted })
}

func await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
