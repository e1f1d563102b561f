package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
)

// tidyTimeout bounds what is done after an interruption or a refusal.
const tidyTimeout = 10 * time.Second

// work is what a follower starts and then shows: a turn, or a workflow's run.
type work interface {
	// begin is repeated until it is answered, so it must be safe to repeat.
	begin(ctx context.Context) error
	onEvent(event client.Event) error
	// onState ends the following with over, or with an error.
	onState(ctx context.Context, state contract.State) (over bool, err error)
	// outcome is why the work, which is over, was not done.
	outcome() error
	// stopCommand names the route and the command that stop it.
	stopCommand() (path, command string)
}

// follower follows a conversation's events, across restarts of the daemon.
type follower struct {
	*app
	path   string
	asJSON bool
	view   *view
	asker  asker

	// begun is set once the daemon may have the work.
	begun         bool
	first, latest contract.Conversation
}

func (a *app) newFollower(c contract.Conversation, asJSON bool) *follower {
	return &follower{
		app: a, path: client.Route("conversations", c.ID), asJSON: asJSON, first: c,
		view: newView(a, c.ID, !asJSON), asker: asker{app: a, console: a.openConsole(), followed: c.ID},
	}
}

func (f *follower) follow(ctx context.Context, w work) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer f.out.endLine()
	feed := f.link().Follow(f.path + "/events")
	defer feed.Close()
	defer f.asker.dismiss()
	f.asker.fail = fail

	// With the snapshot in hand first, nothing of the work can be missed.
	event, err := feed.Next(ctx)
	if err == nil {
		err = f.begin(ctx, w)
	}
	for over := false; err == nil; {
		if over, err = f.handle(ctx, w, event); over {
			f.view.summary(f.first, f.latest)
			return w.outcome()
		} else if err == nil {
			event, err = feed.Next(ctx)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (f *follower) begin(ctx context.Context, w work) error {
	return f.link().Persist(ctx, func() error {
		err := w.begin(ctx)
		refusal, ok := errors.AsType[*contract.Problem](err)
		f.begun = f.begun || !ok || refusal.Status >= http.StatusInternalServerError
		return err
	})
}

// tidy removes a new conversation that got no work, and stops interrupted work.
func (f *follower) tidy(ctx context.Context, w work, created bool, failure error) {
	interrupted := failure != nil && ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	switch {
	case created && !f.begun:
		_ = f.call(ctx, http.MethodDelete, f.path, nil, nil) // it is empty, and the failure says more
	case interrupted && f.begun:
		path, command := w.stopCommand()
		if err := f.call(ctx, http.MethodPost, path, nil, nil); err != nil && !client.HasCode(err, "workflow_not_running") {
			f.notef(red, "The work was not stopped: %v\nStop it with `elowen %s`.", err, command)
		}
	}
}

// handle shows an event, and reports whether the work is over.
func (f *follower) handle(ctx context.Context, w work, event client.Event) (over bool, err error) {
	if err := f.printJSON(event); err != nil {
		return false, err
	}
	switch event.Name {
	case contract.EventSnapshot:
		if f.latest.ID != "" {
			return false, fmt.Errorf("the daemon cannot resume the events: see `elowen conversation show %s`", f.latest.ID)
		}
		fallthrough
	case contract.EventState:
		var state contract.State
		if err := client.On(event, func(s contract.State) { state, f.latest = s, s.Conversation }); err != nil {
			return false, err
		}
		return w.onState(ctx, state)
	case contract.EventNotice:
		return false, client.On(event, f.view.notice)
	case contract.EventRetry:
		return false, client.On(event, f.view.retry)
	case contract.EventDeleted:
		return false, errors.New("the conversation was deleted")
	}
	return false, w.onEvent(event)
}

func (f *follower) printJSON(event client.Event) error {
	if !f.asJSON {
		return nil
	}
	line, err := eventLine(event)
	f.out.write(line)
	return err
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
		members["id"] = json.RawMessage(termtext.JSON(event.ID))
	}
	delete(members, "type")
	line := `{"type":` + termtext.JSON(event.Name)
	if len(members) > 0 {
		line += ","
	}
	return harmlessJSON(line+termtext.JSON(members)[1:]) + "\n", nil
}
