package turn

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/store/conversations"
)

// stopWait bounds the wait to see a stop carried out. It is durable anyway.
const stopWait = 3 * time.Second

// Halt interrupts a conversation that has a stop queued, and ends its jobs.
func (e *Engine) Halt(c conversations.Conversation) {
	e.interrupt(c.ID)
	e.Announce(c)
	ctx, cancel := context.WithTimeout(e.writing, stopWait)
	defer cancel()
	e.processes.StopConversation(ctx, c.ID, false)
}

// AwaitHalt returns when a conversation has no stop queued any more, or soon.
func (e *Engine) AwaitHalt(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, stopWait)
	defer cancel()
	for {
		released := e.released(id)
		if stopping, _ := e.Store.Inbox.HasStop(ctx, id); !stopping || released == nil {
			return
		}
		await(ctx, released)
	}
}

// Forget ends all that a conversation still runs, services included, once it
// has been deleted or stopped for good.
func (e *Engine) Forget(ctx context.Context, c conversations.Conversation) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	await(ctx, e.interrupt(c.ID))
	e.processes.StopConversation(ctx, c.ID, true)
	e.sessions.take(c.ID)
	e.Delegation.Check(c)
	e.Announce(c)
}

// released is closed when a conversation's present run ends, and nil without one.
func (e *Engine) released(id string) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.slots[id]; s != nil {
		return s.released
	}
	return nil
}

// interrupt cancels what a conversation is doing, so that it reads its inbox.
// The channel, if any, is closed when that run has ended.
func (e *Engine) interrupt(id string) <-chan struct{} {
	s := e.wake(id)
	if s == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.interrupt != nil {
		s.interrupt()
	}
	return s.released
}

func await(ctx context.Context, done <-chan struct{}) {
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
