// Package delegation gives work to sub-agents, and brings each result back once.
//
// A child is an ordinary conversation. Its task and its result both travel
// through the inbox, and the turn loop recovers it like any other. What this
// package adds is the call: a row that is open from the task to the result.
// Every change to a call holds its parent's row, and then its child's.
package delegation

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/sweep"
)

const (
	// MaxInProgress bounds one conversation's open calls. A child has a count of
	// its own, so nested delegation cannot deadlock on it.
	MaxInProgress = 64
	// maxDepth ends a model that delegates without end.
	maxDepth = 16
)

// Turns is what delegation needs of the turn engine.
type Turns interface {
	// Wake has a conversation look at its inbox, and tells its clients.
	Wake(conversations.Conversation)
	// Halt interrupts a conversation that has a stop queued, and ends its jobs.
	Halt(conversations.Conversation)
	// Announce tells a conversation's clients that its state is different.
	Announce(conversations.Conversation)
}

// Workflows is what delegation needs of the workflow engine.
type Workflows interface {
	// Advance hints that a node's call has ended.
	Advance(workflowID string)
	// StopAll ends a locked conversation's workflows, whose calls have ended.
	StopAll(context.Context, conversations.Conversation) error
}

// Config is what a [Service] works with.
type Config struct {
	Store    *store.Store
	Door     *door.Door
	Projects *project.Service
	Plugins  *pluginhost.Registry
	Settings *settings.Service
	Logger   *slog.Logger
}

// Service starts, settles and stops calls.
type Service struct {
	Config
	// Turns and Workflows are set before [Service.Run], since each needs this too.
	Turns     Turns
	Workflows Workflows

	settler   *sweep.Sweeper
	startedAt time.Time
}

// New returns the service.
func New(config Config) *Service {
	s := &Service{Config: config, startedAt: time.Now()}
	s.settler = sweep.New(config.Logger, func(ctx context.Context) ([]string, error) {
		return s.Store.Delegations.Due(ctx, s.stallAfter())
	}, s.settle)
	return s
}

// Run settles calls until ctx ends.
func (s *Service) Run(ctx context.Context) { s.settler.Run(ctx) }

// Check hints that a conversation has stopped working, or is gone.
func (s *Service) Check(c conversations.Conversation) {
	if c.ParentID() != "" {
		s.settler.Hint(c.ID)
	}
}

func (s *Service) stallAfter() time.Duration {
	return time.Duration(s.Settings.Current().StallMinutes * float64(time.Minute))
}

// wakeAfterCommit is only a hint. If it is lost, the engine's sweep wakes c.
func (s *Service) wakeAfterCommit(ctx context.Context, c conversations.Conversation) {
	s.Store.DB.AfterCommit(ctx, func() { s.Turns.Wake(c) })
}

// openCall returns a child's open call, if it has one.
func (s *Service) openCall(ctx context.Context, childID string) (delegations.Call, bool, error) {
	call, err := s.Store.Delegations.OpenOfChild(ctx, childID)
	if errors.Is(err, delegations.ErrNotFound) {
		return call, false, nil
	}
	return call, err == nil, err
}

func refuse(format string, args ...any) error {
	return fault.New(fault.Invalid, "delegation_refused", format, args...)
}
