// Package tui is the terminal chat. It is a client of the public API.
//
// It draws inline. What is finished is printed once, into the terminal's own
// scrollback, and only the region below it is ever drawn again.
package tui

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// tidyTimeout bounds what is done on the way out.
const tidyTimeout = 3 * time.Second

// Options is a chat's daemon, conversation and terminal.
type Options struct {
	// Find returns the daemon. It is asked again after a restart.
	Find         func() (*client.Client, error)
	Conversation contract.Conversation
	// Created is set if the conversation was made for this chat. It is then
	// deleted if it is left empty.
	Created bool
	// SearchPath is the PATH for the commands of any conversation that the chat moves to.
	SearchPath string
	// HistoryFile keeps what is sent, unless it is empty.
	HistoryFile string
	Version     string
	Colour      bool
	In          io.Reader
	Out         *os.File
}

// Parting is how a chat was left.
type Parting struct {
	// Conversation has no id if there is nothing to come back to.
	Conversation contract.Conversation
	// Unsent is what was entered, and not confirmed by the daemon.
	Unsent []string
}

// Run chats until the person leaves or ctx ends. Work goes on in the daemon.
func Run(ctx context.Context, o Options) (Parting, error) {
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	m := newModel(running, o)
	program := tea.NewProgram(m, tea.WithInput(o.In), tea.WithOutput(hiddenCursor{o.Out}), tea.WithColorProfile(m.profile), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, func() { program.Send(then(m.quit)) })()
	_, err := program.Run()
	cancel()
	m.followers.Wait()

	parting := Parting{Conversation: m.state.Conversation}
	for _, item := range m.outbox {
		if !item.seen {
			parting.Unsent = append(parting.Unsent, item.text)
		}
	}
	if m.deleted || (m.unused && discard(ctx, m.link, m.state.Conversation.ID)) {
		parting.Conversation = contract.Conversation{}
	}
	return parting, errors.Join(m.failure, err)
}

// discard deletes a conversation if no client has used it, and reports whether it did.
func discard(ctx context.Context, link client.Link, id string) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	link.Patience = time.Nanosecond // nobody waits for a daemon to do this
	feed := link.Follow(client.Route("conversations", id, "events"))
	defer feed.Close()
	var now contract.Snapshot
	event, err := feed.Next(ctx)
	if err != nil || client.On(event, func(s contract.Snapshot) { now = s }) != nil {
		return false
	}
	c := now.Conversation
	return len(now.Messages) == 0 && c.Title == "" && c.PinnedAt == nil && c.Status == "idle" && c.PendingResults == 0 && c.Usage.Requests == 0 &&
		link.Call(ctx, http.MethodDelete, client.Route("conversations", id), nil, nil) == nil
}

func profileFor(colour bool) colorprofile.Profile {
	if colour {
		return colorprofile.ANSI
	}
	return colorprofile.ASCII // which keeps bold and the cursor
}
