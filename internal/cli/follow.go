package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// follower sends one message, and follows its conversation until that rests.
type follower struct {
	*app
	path, clientID string
	asJSON         bool
	view           *view
	asker          asker

	stream *client.Stream
	lastID string

	// sent is set once the daemon may have the message, and entered once the
	// journal has it. What comes before that is another turn's.
	sent, entered bool
	// failure is why a turn did not finish, after the message entered.
	failure       error
	first, latest contract.Conversation
}

func (a *app) newFollower(c contract.Conversation, clientID string, asJSON bool) *follower {
	return &follower{
		app: a, path: route("conversations", c.ID), clientID: clientID, asJSON: asJSON, first: c,
		view: newView(a, !asJSON), asker: asker{app: a, console: a.openConsole()},
	}
}

func (f *follower) sendAndFollow(ctx context.Context, message contract.NewMessage) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer f.out.endLine()
	defer f.closeStream()
	defer f.asker.dismiss()
	f.asker.fail = fail

	// With the snapshot in hand first, nothing of the turn can be missed.
	event, err := f.next(ctx)
	if err == nil {
		err = f.send(ctx, message)
	}
	for ; err == nil; event, err = f.next(ctx) {
		if rests, err := f.handle(ctx, event); err != nil {
			return err
		} else if rests {
			f.view.summary(f.first, f.latest)
			return f.failure
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (f *follower) send(ctx context.Context, message contract.NewMessage) error {
	return f.persist(ctx, func() error {
		err := f.call(ctx, http.MethodPost, f.path+"/messages", message, nil)
		refusal, ok := errors.AsType[*contract.Problem](err)
		f.sent = f.sent || !ok || refusal.Status >= http.StatusInternalServerError
		return err
	})
}

// next returns the next event, from a new stream if the last has ended.
func (f *follower) next(ctx context.Context) (event client.Event, err error) {
	err = f.persist(ctx, func() error {
		if f.stream == nil {
			c, err := f.connect()
			if err != nil {
				return err
			}
			if f.stream, err = c.Stream(ctx, f.path+"/events", f.lastID); err != nil {
				return err
			}
		}
		if event, err = f.stream.Next(); err != nil {
			f.closeStream()
		}
		return err
	})
	if event.ID != "" {
		f.lastID = event.ID
	}
	return event, err
}

func (f *follower) closeStream() {
	if f.stream != nil {
		f.stream.Close()
		f.stream = nil
	}
}

// handle shows an event, and reports whether the run is over.
func (f *follower) handle(ctx context.Context, event client.Event) (rests bool, err error) {
	if f.asJSON {
		line, err := eventLine(event)
		if err != nil {
			return false, err
		}
		f.out.write(line)
	}
	switch event.Name {
	case contract.EventSnapshot:
		if f.latest.ID != "" {
			return false, fmt.Errorf("the daemon cannot resume the events: see `elowen conversation show %s`", f.latest.ID)
		}
		fallthrough
	case contract.EventState:
		err = on(event, func(s contract.State) { rests = f.onState(ctx, s) })
	case contract.EventMessage:
		err = on(event, f.onMessage)
	case contract.EventTurn:
		err = on(event, f.onTurnEnd)
	case contract.EventNotice:
		err = on(event, f.view.notice)
	case contract.EventRetry:
		err = on(event, f.view.retry)
	case contract.EventDeleted:
		err = errors.New("the conversation was deleted")
	default:
		err = f.onProgress(event)
	}
	return rests, err
}

func (f *follower) onProgress(event client.Event) error {
	switch {
	case !f.entered:
	case event.Name == contract.EventDraft:
		return on(event, f.view.draft)
	case event.Name == contract.EventDelta:
		return on(event, f.view.delta)
	case event.Name == contract.EventToolOutput:
		return on(event, f.view.toolOutput)
	}
	return nil
}

func on[T any](event client.Event, handle func(T)) error {
	var data T
	if err := json.Unmarshal(event.Data, &data); err != nil {
		return fmt.Errorf("read a %s event: %w", event.Name, err)
	}
	handle(data)
	return nil
}

func (f *follower) onMessage(m contract.Message) {
	if m.ClientID == f.clientID {
		f.entered = true
	} else if f.entered {
		f.view.message(m)
	}
}

func (f *follower) onTurnEnd(end contract.TurnEnd) {
	switch {
	case !f.entered || f.failure != nil:
	case end.Outcome == "stopped":
		f.failure = errors.New("the turn was stopped")
	case end.Outcome == "failed":
		f.failure = fmt.Errorf("the turn failed: %s", end.Reason)
	}
}

// onState relies on a state being read after the messages before it: one that
// rests after the input has entered is past the end of its turn.
func (f *follower) onState(ctx context.Context, state contract.State) (rests bool) {
	f.latest = state.Conversation
	f.asker.attend(ctx, state.Waits)
	// A conversation that cannot be read or written fails with its input still queued.
	queued := slices.ContainsFunc(state.Queued, func(q contract.Queued) bool { return q.ClientID == f.clientID })
	if f.latest.Status == "failed" && (f.entered || queued) {
		if f.failure == nil {
			f.failure = fmt.Errorf("the turn failed: %s", f.latest.Failure)
		}
		return true
	}
	return f.entered && f.latest.Status == "idle"
}

// eventLine is an event's members with its type and id, as one line of JSON. A
// snapshot is told as a state, without the messages of earlier runs.
func eventLine(event client.Event) (string, error) {
	var members contract.Object
	if err := json.Unmarshal(event.Data, &members); err != nil || members == nil {
		return "", fmt.Errorf("a %s event is not a JSON object", event.Name)
	}
	if event.Name == contract.EventSnapshot {
		event.Name = contract.EventState
		delete(members, "messages")
		delete(members, "hasOlder")
	} else if event.ID != "" {
		members["id"] = json.RawMessage(compactJSON(event.ID))
	}
	delete(members, "type")
	line := `{"type":` + compactJSON(event.Name)
	if len(members) > 0 {
		line += ","
	}
	return harmlessJSON(line+compactJSON(members)[1:]) + "\n", nil
}
