package process

import (
	"context"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// Record is what the next daemon needs to know about a running command.
type Record struct {
	ID             string
	ConversationID string
	Command        string
	Mode           sdk.ProcessMode
	PID            int
	// StartTime tells the process from a later one with the same pid.
	StartTime int64
	StartedAt time.Time
}

// Exit is the news that a background command has ended.
type Exit struct {
	// Text is what the model reads. It is valid UTF-8 without NULs.
	Text string
	// Quiet exits start no turn: the command was ended on request, or a tool
	// call was waiting for it.
	Quiet bool
}

// Store keeps records across restarts.
type Store interface {
	// Save inserts or replaces a record.
	Save(ctx context.Context, r Record) error
	// Finish removes a record and, if exit is not nil, queues the exit in the
	// inbox under a key made from r.ID, in one transaction. It is safe to repeat.
	Finish(ctx context.Context, r Record, exit *Exit) error
	// Unfinished returns all records.
	Unfinished(ctx context.Context) ([]Record, error)
}

const (
	// saveTimeout lets a command sit out a restart of the database.
	saveTimeout    = 15 * time.Second
	attemptTimeout = 10 * time.Second
	firstRetry     = 20 * time.Millisecond
	slowestRetry   = 2 * time.Second
)

func (r *Registry) save(ctx context.Context, record Record) error {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	return r.retry(ctx, record, func(ctx context.Context) error { return r.store.Save(ctx, record) })
}

// finish gives up only when the registry closes, which leaves the record to the
// next daemon.
func (r *Registry) finish(record Record, exit *Exit) {
	err := r.retry(r.life, record, func(ctx context.Context) error { return r.store.Finish(ctx, record, exit) })
	if err != nil {
		r.logger.Error("a process's exit is left to the next start", "process", record.ID, "error", err)
	}
}

func (r *Registry) retry(ctx context.Context, record Record, write func(context.Context) error) error {
	for delay := firstRetry; ; delay = min(2*delay, slowestRetry) {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := write(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if delay == firstRetry {
			r.logger.Warn("cannot store a process's state; retrying", "process", record.ID, "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(delay):
		}
	}
}
