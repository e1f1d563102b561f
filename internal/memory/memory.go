// Package memory keeps what people want remembered, finds it again, and looks
// after it in the background.
package memory

import (
	"context"
	"log/slog"
	"time"

	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/memories"
	"github.com/elowend/elowen/internal/sweep"
	"github.com/elowend/elowen/plugins/sdk"
)

// Plugin names the grant without which an account's turns have no memory.
const Plugin = "memory"

// Config is what a [Service] works with.
type Config struct {
	Store      *store.Store
	Door       *door.Door
	Settings   *settings.Service
	Delegation *delegation.Service
	Logger     *slog.Logger
}

// Service is the memory of every account.
type Service struct {
	Config
	sweeper *sweep.Sweeper
	// seenSpace and spaceSince are the sweep's own.
	seenSpace  string
	spaceSince time.Time
}

// New returns the service. Its chores wait for [Service.Run].
func New(config Config) *Service {
	s := &Service{Config: config}
	s.sweeper = sweep.New(config.Logger, s.due, s.visit)
	return s
}

// Actor is who reads or changes memories, and from where.
type Actor struct {
	AccountID int64
	// Sharing allows changes to what a project's members see.
	Sharing bool
	// Lineage ends with the conversation that it acts in, at the entry Seq.
	Lineage []string
	Seq     int64
	// Key, if set, makes creating something safe to repeat.
	Key string
}

// Person is someone who acts for themselves, outside a turn.
func Person(accountID int64) Actor { return Actor{AccountID: accountID, Sharing: true} }

func (a Actor) conversationID() string {
	if len(a.Lineage) == 0 {
		return ""
	}
	return a.Lineage[len(a.Lineage)-1]
}

// write is a transaction for an account, which it holds first as the order of locks asks.
func (s *Service) write(ctx context.Context, accountID int64, change func(context.Context) error) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := s.Store.Accounts.Hold(ctx, accountID); err != nil {
			return err
		}
		return change(ctx)
	})
}

func shown(m memories.Memory) sdk.Memory {
	return sdk.Memory{ID: m.ID, Body: m.Body, Kind: m.Kind, Importance: int(m.Importance), Category: m.Category, Shared: m.ProjectID != ""}
}

func invalid(format string, args ...any) error {
	return fault.New(fault.Invalid, "invalid_memory", format, args...)
}

// conflictError is both a fault and [sdk.ErrMemoryConflict].
type conflictError struct{ cause *fault.Error }

func (e conflictError) Error() string   { return e.cause.Message }
func (e conflictError) Unwrap() []error { return []error{e.cause, sdk.ErrMemoryConflict} }

func conflict(format string, args ...any) error {
	return conflictError{fault.New(fault.Conflict, "memory_conflict", format, args...)}
}
