package turn

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	// MaxTextBytes bounds the text of one message.
	MaxTextBytes = 1 << 20

	maxClientIDBytes = 200
	maxTitleRunes    = 60
	// stopWait is how long Stop waits to see the turn ended. It is durable anyway.
	stopWait = 3 * time.Second
)

// Message is what a person sends.
type Message struct {
	Text string
	// ClientID, if set, makes sending safe to repeat.
	ClientID      string
	AttachmentIDs []string
}

func (m Message) validate() error {
	switch {
	case len(m.Text) > MaxTextBytes:
		return fault.New(fault.TooLarge, "text_too_large", "the text has %d bytes, and the limit is 1 MiB: attach it as a file", len(m.Text))
	case strings.TrimSpace(m.Text) == "" && len(m.AttachmentIDs) == 0:
		return fault.New(fault.Invalid, "empty_message", "a message needs text or an attachment")
	case len(m.ClientID) > maxClientIDBytes || journal.Printable(m.ClientID) != m.ClientID:
		return fault.New(fault.Invalid, "invalid_client_id", "clientId is at most %d bytes of text, without NUL", maxClientIDBytes)
	}
	return nil
}

// Send accepts a message, and returns its input's id once it is committed. A
// repeated client id returns the first id and adds nothing.
func (e *Engine) Send(ctx context.Context, c conversations.Conversation, m Message) (string, error) {
	if err := m.validate(); err != nil {
		return "", err
	}
	if err := e.Door.Ready(ctx, c.Model); err != nil {
		return "", err
	}
	input := &journal.Input{Source: journal.SourceUser, ID: ids.New(), ClientID: m.ClientID, Text: m.Text}
	for _, id := range m.AttachmentIDs {
		attachment, err := e.Store.Attachments.Get(ctx, c.ID, journal.Printable(id))
		if err != nil {
			return "", err
		}
		input.Attachments = append(input.Attachments, attachment)
	}
	key := "message:" + input.ID
	if m.ClientID != "" {
		key = "client:" + m.ClientID
	}
	accept := func() (string, error) { return e.Store.Inbox.Accept(ctx, c.ID, key, input, provisionalTitle(m.Text)) }
	id, err := accept()
	if errors.Is(err, db.ErrUnavailable) {
		id, err = accept() // perhaps only the acknowledgement was lost, and then the key finds the row
	}
	if err != nil {
		return "", err
	}
	e.wake(c.ID)
	e.Announce(c.AccountID, c.ID)
	return id, nil
}

// provisionalTitle is the start of a text, on one line.
func provisionalTitle(text string) string {
	const enough = 4 * maxTitleRunes * 2
	text = strings.TrimSpace(text)
	words := strings.FieldsFunc(text[:min(len(text), enough)], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	title := []rune(strings.Join(words, " "))
	if len(title) > maxTitleRunes {
		return string(title[:maxTitleRunes-1]) + "…"
	}
	return string(title)
}

// Stop ends the conversation's turn and its jobs. Input that is queued by now is
// journaled without starting a turn.
func (e *Engine) Stop(ctx context.Context, c conversations.Conversation) error {
	var released <-chan struct{}
	if c.Status == conversations.Working || c.Status == conversations.Waiting {
		if err := e.Store.Inbox.AcceptStop(ctx, c.ID); err != nil {
			return err
		}
		released = e.interrupt(c.ID)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	e.processes.StopConversation(ctx, c.ID, false)
	await(ctx, released)
	return nil
}

// StopAccount ends all that runs for an account, services included.
func (e *Engine) StopAccount(ctx context.Context, accountID int64) error {
	all, err := e.Store.Conversations.OfAccount(ctx, accountID)
	for _, c := range all {
		if stopErr := e.Stop(ctx, c); !errors.Is(stopErr, conversations.ErrNotFound) {
			err = errors.Join(err, stopErr)
		}
		e.processes.StopConversation(ctx, c.ID, true)
	}
	return err
}

// Forget ends all that a deleted conversation still runs.
func (e *Engine) Forget(ctx context.Context, c conversations.Conversation) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	await(ctx, e.interrupt(c.ID))
	e.processes.StopConversation(ctx, c.ID, true)
	e.sessions.take(c.ID)
	e.Announce(c.AccountID, c.ID)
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
