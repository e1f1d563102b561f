package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/elowend/elowen/internal/fault"
)

// Receiver takes a notification or a partial result. An error ends the connection.
type Receiver func(payload json.RawMessage) error

// Receive makes a [Receiver] of a typed function.
func Receive[T any](receive func(T)) Receiver {
	return func(payload json.RawMessage) error {
		var value T
		if err := json.Unmarshal(payload, &value); err != nil {
			return err
		}
		receive(value)
		return nil
	}
}

// outgoing is a call that awaits its answer.
type outgoing struct {
	partial Receiver
	answer  chan frame
}

// Call calls a method, and decodes its answer into result unless that is nil.
// When ctx ends the handler is cancelled, and Call still waits for what it
// returns. A [fault.Error] arrives with its kind and code.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	return c.Stream(ctx, method, params, nil, result)
}

// Stream is [Conn.Call] with a receiver of partial results, which has had them
// all by the time that Stream returns.
func (c *Conn) Stream(ctx context.Context, method string, params any, partial Receiver, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case c.window <- struct{}{}:
		defer func() { <-c.window }()
	case <-ctx.Done():
		return ctx.Err()
	case <-c.Done():
		return c.Err()
	}
	call := &outgoing{partial: partial, answer: make(chan frame, 1)}
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.outgoing[id] = call
	c.mu.Unlock()
	if err := c.send(frame{kind: kindCall, id: id, method: method}, params); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.outgoing, id)
		return err
	}
	answer, err := c.await(ctx, id, call)
	switch {
	case err != nil:
		return err
	case answer.kind == kindError:
		return decodeError(ctx, answer.payload)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.payload, result)
}

func (c *Conn) await(ctx context.Context, id uint64, call *outgoing) (frame, error) {
	for cancelled := ctx.Done(); ; cancelled = nil {
		select {
		case answer := <-call.answer:
			return answer, nil
		case <-cancelled:
			_ = c.send(frame{kind: kindCancel, id: id}, nil) // a failure ends the connection
		case <-c.drained:
			if len(call.answer) == 0 {
				return frame{}, c.Err()
			}
		}
	}
}

func (c *Conn) answered(f frame) error {
	c.mu.Lock()
	call := c.outgoing[f.id]
	if f.kind != kindPartial {
		delete(c.outgoing, f.id)
	}
	c.mu.Unlock()
	switch {
	case call == nil:
		return fmt.Errorf("the peer answered call %d, which is not open", f.id)
	case f.kind != kindPartial:
		call.answer <- f
	case call.partial != nil:
		return call.partial(f.payload)
	}
	return nil
}

// failure is an error as it travels. Only a fault has a kind and a code.
type failure struct {
	Kind      fault.Kind `json:"kind,omitempty"`
	Code      string     `json:"code,omitempty"`
	Message   string     `json:"message"`
	Cancelled bool       `json:"cancelled,omitempty"`
}

func encodeError(err error) failure {
	if f := fault.From(err); f != nil {
		return failure{Kind: f.Kind, Code: f.Code, Message: f.Message}
	}
	return failure{Message: err.Error(), Cancelled: errors.Is(err, context.Canceled)}
}

func decodeError(ctx context.Context, payload json.RawMessage) error {
	var f failure
	switch err := json.Unmarshal(payload, &f); {
	case err != nil:
		return fmt.Errorf("decode the peer's error: %w", err)
	case f.Code != "":
		return &fault.Error{Kind: f.Kind, Code: f.Code, Message: f.Message}
	case f.Cancelled && ctx.Err() != nil:
		return ctx.Err()
	}
	return errors.New(f.Message)
}
