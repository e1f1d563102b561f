package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// callers is how many API calls a scenario makes at once.
const callers = 50

// conversation is a conversation's route.
type conversation string

// forEach calls do with 0 to n-1, limit at a time, until one fails.
func forEach(ctx context.Context, n, limit int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

func (r *rig) converse(ctx context.Context, n int) ([]conversation, error) {
	all := make([]conversation, n)
	return all, forEach(ctx, n, callers, func(ctx context.Context, i int) error {
		var created contract.Conversation
		err := r.api.Call(ctx, http.MethodPost, "/conversations", contract.NewConversation{ProjectID: r.project}, &created)
		all[i] = conversation("/conversations/" + created.ID)
		return err
	})
}

func (r *rig) send(ctx context.Context, c conversation) error {
	return r.api.Call(ctx, http.MethodPost, string(c)+"/messages", contract.NewMessage{Text: "Please go through the notes."}, nil)
}

func (r *rig) sendAll(ctx context.Context, all []conversation) error {
	return forEach(ctx, len(all), callers, func(ctx context.Context, i int) error { return r.send(ctx, all[i]) })
}

// follow returns a conversation's event stream, past its snapshot.
func (r *rig) follow(ctx context.Context, c conversation) (*client.Stream, contract.State, error) {
	var state contract.State
	stream, err := r.api.Stream(ctx, string(c)+"/events", "")
	if err != nil {
		return nil, state, err
	}
	event, err := stream.Next()
	if err == nil {
		err = json.Unmarshal(event.Data, &state)
	}
	if err != nil {
		stream.Close()
	}
	return stream, state, err
}

// watchTurn passes events to see until the turn ends, which must be in success.
func watchTurn(stream *client.Stream, see func(client.Event)) error {
	for {
		event, err := stream.Next()
		if err != nil {
			return err
		}
		if event.Name != contract.EventTurn {
			see(event)
			continue
		}
		var end contract.TurnEnd
		if err = json.Unmarshal(event.Data, &end); err == nil && end.Outcome != "done" {
			err = fmt.Errorf("a turn %s: %s", end.Outcome, end.Reason)
		}
		return err
	}
}

func ignore(client.Event) {}

// awaitIdle returns once a conversation that was sent a message has answered it.
func (r *rig) awaitIdle(ctx context.Context, c conversation) error {
	stream, state, err := r.follow(ctx, c)
	if err != nil {
		return err
	}
	defer stream.Close()
	switch state.Conversation.Status {
	case "idle":
		return nil
	case "working":
		return watchTurn(stream, ignore)
	}
	return fmt.Errorf("a conversation is %s: %s", state.Conversation.Status, state.Conversation.Failure)
}

func (r *rig) awaitAllIdle(ctx context.Context, all []conversation) error {
	return forEach(ctx, len(all), callers, func(ctx context.Context, i int) error { return r.awaitIdle(ctx, all[i]) })
}

// watchedTurn sends a message with a client attached, and returns when it is answered.
func (r *rig) watchedTurn(ctx context.Context, c conversation) error {
	stream, _, err := r.follow(ctx, c)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := r.send(ctx, c); err != nil {
		return err
	}
	return watchTurn(stream, ignore)
}

// runTurns has n new conversations take a turn of so many steps, all at once.
func (r *rig) runTurns(ctx context.Context, n, steps int) ([]conversation, error) {
	r.model.play(0, readRepeatedly(steps))
	all, err := r.converse(ctx, n)
	if err != nil {
		return nil, err
	}
	return all, forEach(ctx, n, n, func(ctx context.Context, i int) error { return r.watchedTurn(ctx, all[i]) })
}
