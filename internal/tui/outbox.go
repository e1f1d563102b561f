package tui

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/prompt"
)

// slashCommand does not match a message that begins with a path.
var slashCommand = regexp.MustCompile(`^/[a-z][a-z0-9:_-]*(\s|$)`)

// outgoing is a line that was entered, until the daemon answers for it. They go
// one at a time, so a message typed after /new reaches the new conversation.
type outgoing struct {
	text, clientID string
	// seen is set once the conversation's events show it.
	seen bool
}

func (m *model) enter(text string) tea.Cmd {
	if name := strings.TrimSpace(text); name == "/exit" || name == "/quit" {
		return m.quit()
	}
	if m.outbox = append(m.outbox, &outgoing{text: text, clientID: ids.New()}); len(m.outbox) > 1 {
		return nil
	}
	return m.dispatch()
}

func (m *model) dispatch() tea.Cmd {
	if len(m.outbox) == 0 {
		return nil
	}
	item := m.outbox[0]
	if slashCommand.MatchString(item.text) {
		return m.runCommand(strings.TrimSpace(item.text))
	}
	path, body := m.path("messages"), any(contract.NewMessage{Text: item.text, ClientID: item.clientID})
	if command, ok := strings.CutPrefix(item.text, "!"); ok {
		m.transcript.Ran = strings.TrimSpace(command)
		path, body = m.path("shell"), contract.ShellCommand{Command: m.transcript.Ran, ClientID: item.clientID}
	}
	return request(m, func(ctx context.Context) (any, error) {
		return nil, m.link.Persist(ctx, func() error { return m.link.Call(ctx, http.MethodPost, path, body, nil) })
	}, func(_ any, err error) tea.Cmd {
		if m.report("Not sent", err); err != nil && m.composer.Empty() {
			m.composer.Set(item.text)
		}
		return m.dispatchNext()
	})
}

func (m *model) dispatchNext() tea.Cmd {
	m.outbox = m.outbox[1:]
	return m.dispatch()
}

func (m *model) markSeen(clientID string) {
	for _, item := range m.outbox {
		item.seen = item.seen || item.clientID == clientID
	}
}

// outboxSettled reports whether waiting would get no more of it sent.
func (m *model) outboxSettled() bool { return len(m.outbox) == 0 || m.away }

// commanded is a command's result, with the conversation that it leads to.
type commanded struct {
	contract.CommandResult
	next contract.Conversation
}

// runCommand sends a slash command once: it has no key that makes a repeat safe.
func (m *model) runCommand(line string) tea.Cmd {
	id := m.state.Conversation.ID
	m.outbox[0].seen = true
	m.transcript.Typed(line)
	return request(m, func(ctx context.Context) (c commanded, err error) {
		err = m.link.Call(ctx, http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: id}, &c.CommandResult)
		if err == nil && c.Download != "" {
			c.Text, err = m.download(ctx, c.Download)
		}
		if err != nil || c.ConversationID == "" || c.ConversationID == id {
			return c, err
		}
		change := contract.ConversationChange{SearchPath: &m.options.SearchPath}
		return c, m.link.Call(ctx, http.MethodPatch, client.Route("conversations", c.ConversationID), change, &c.next)
	}, func(c commanded, err error) tea.Cmd {
		if err != nil {
			m.transcript.Note(paint.Bad, err.Error())
			return m.dispatchNext()
		}
		if c.Text != "" {
			m.transcript.Note(paint.Plain, c.Text)
		}
		if line == "/help" {
			m.transcript.Add(m.keyHelp()...)
		}
		if c.Draft != "" && m.composer.Empty() {
			m.composer.Set(c.Draft)
		}
		m.offer(c.Choices)
		if c.next.ID == "" {
			return m.dispatchNext()
		}
		name, _, _ := strings.Cut(line, " ")
		return tea.Batch(m.show(c.next, name == "/new"), m.loadCatalog(), m.dispatchNext())
	})
}

func (m *model) offer(choices []contract.Choice) {
	if m.choices = nil; len(choices) == 0 {
		return
	}
	m.choices = &prompt.Menu{Cursor: max(0, slices.IndexFunc(choices, func(c contract.Choice) bool { return c.Current }))}
	for _, c := range choices {
		if c.Current {
			c.Label += " ✓"
		}
		m.choices.Items = append(m.choices.Items, prompt.Item{Label: c.Label, Detail: c.Detail, Value: c.Line})
	}
}
