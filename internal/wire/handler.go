package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/elowend/elowen/internal/fault"
)

// Handler answers a call, in a goroutine of its own. Its context ends when the
// caller cancels or the connection ends. Until it returns it can send partial
// results, each of which waits for the peer to read.
type Handler func(ctx context.Context, params json.RawMessage, partial func(any) error) (any, error)

// Handle makes a [Handler] of a typed function without partial results.
func Handle[P, R any](answer func(context.Context, P) (R, error)) Handler {
	return HandleStream(func(ctx context.Context, params P, _ func(any) error) (R, error) { return answer(ctx, params) })
}

// HandleStream makes a [Handler] of a typed function.
func HandleStream[P, R any](answer func(ctx context.Context, params P, partial func(any) error) (R, error)) Handler {
	return func(ctx context.Context, payload json.RawMessage, partial func(any) error) (any, error) {
		var params P
		if err := json.Unmarshal(payload, &params); err != nil {
			return nil, fault.New(fault.Invalid, "invalid_params", "the call's parameters cannot be read: %v", err)
		}
		return answer(ctx, params, partial)
	}
}

func (c *Conn) accept(call frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.incoming[call.id] != nil {
		return fmt.Errorf("the peer has two calls numbered %d", call.id)
	} else if len(c.incoming) >= c.config.MaxCalls {
		return fmt.Errorf("the peer made more than %d calls at once", c.config.MaxCalls)
	}
	ctx, cancel := context.WithCancel(c.alive)
	c.incoming[call.id] = cancel
	c.workers.Go(func() {
		result, err := c.handle(ctx, call)
		cancel()
		c.mu.Lock()
		delete(c.incoming, call.id) // first, because the answer lets the peer call again
		c.mu.Unlock()
		c.answer(call.id, result, err)
	})
	return nil
}

func (c *Conn) handle(ctx context.Context, call frame) (result any, err error) {
	handler := c.config.Calls[call.method]
	if handler == nil {
		return nil, fault.New(fault.NotFound, "unknown_method", "there is no method %q", call.method)
	}
	// A partial result behind the answer would break the protocol.
	var mu sync.Mutex
	returned := false
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%s panicked: %v", call.method, value)
		}
		mu.Lock()
		defer mu.Unlock()
		returned = true
	}()
	return handler(ctx, call.payload, func(value any) error {
		mu.Lock()
		defer mu.Unlock()
		if returned {
			return errors.New("the call has been answered")
		}
		return c.send(frame{kind: kindPartial, id: call.id}, value)
	})
}

// answer never leaves a caller waiting: what cannot be sent is replaced by why not.
func (c *Conn) answer(id uint64, result any, err error) {
	if err == nil {
		err = c.send(frame{kind: kindResult, id: id}, result)
	} else {
		err = c.send(frame{kind: kindError, id: id}, encodeError(err))
	}
	if err != nil && c.send(frame{kind: kindError, id: id}, encodeError(err)) != nil {
		c.fail(err)
	}
}

func (c *Conn) cancel(id uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.incoming[id]; cancel != nil {
		cancel()
	}
}
