package tui

import (
	"context"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/tui/composer"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/prompt"
	"github.com/elowend/elowen/internal/tui/transcript"
)

const frameTime = 120 * time.Millisecond

// model is the chat's state. Only Bubble Tea's loop touches it.
type model struct {
	ctx           context.Context
	options       Options
	link          client.Link
	profile       colorprofile.Profile
	width, height int

	session
	followers  sync.WaitGroup
	transcript transcript.Transcript
	history    *composer.History
	composer   *composer.Composer
	completion completion
	// choices, if set, are those of a command, and have the keys.
	choices *prompt.Menu
	outbox  []*outgoing
	catalog catalog

	// hint stands in for the status line until the next key.
	hint              string
	frame             int
	ticking, printing bool
	// leaving and suspended empty the live region, for the shell that takes its place.
	leaving, suspended bool
	failure            error
}

// then is a message that runs on the loop.
type then func() tea.Cmd

// request does work off the loop, and hands what it returns to done on the loop.
func request[T any](m *model, work func(context.Context) (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := work(m.ctx)
		return then(func() tea.Cmd { return done(value, err) })
	}
}

// act is a request whose effect the events will show.
func (m *model) act(what string, work func(context.Context) error) tea.Cmd {
	return request(m, func(ctx context.Context) (any, error) { return nil, work(ctx) }, func(_ any, err error) tea.Cmd {
		m.report(what, err)
		return nil
	})
}

func (m *model) report(what string, err error) {
	if err != nil {
		m.transcript.Note(paint.Bad, what+": "+err.Error())
	}
}

func newModel(ctx context.Context, o Options) *model {
	m := &model{ctx: ctx, options: o, link: client.Link{Find: o.Find}, profile: profileFor(o.Colour), history: composer.LoadHistory(o.HistoryFile)}
	m.composer = composer.New(m.history)
	m.state.Conversation = o.Conversation
	return m
}

// Init does nothing: the chat begins once it knows the terminal's size.
func (m *model) Init() tea.Cmd { return nil }

// Update hands a message to the part that it is for.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case then:
		cmd = msg()
	case tea.ResumeMsg:
		m.suspended = false
	case tea.WindowSizeMsg:
		cmd = m.resize(msg)
	case tea.KeyPressMsg:
		cmd = m.key(msg)
	case tea.PasteMsg:
		cmd = m.paste(msg)
	}
	return m, tea.Batch(cmd, m.print(), m.tick())
}

func (m *model) resize(size tea.WindowSizeMsg) tea.Cmd {
	first := m.width == 0
	// The last column stays empty, because terminals differ in what writing there does.
	m.width, m.height = max(size.Width-1, 10), size.Height
	m.transcript.Width = m.width
	m.composer.Resize(m.width, m.height)
	if !first {
		return nil
	}
	m.transcript.Add(m.welcome()...)
	m.report("The history cannot be read", m.history.Err)
	return tea.Batch(m.show(m.options.Conversation, m.options.Created), m.loadCatalog())
}

// print moves finished lines to the scrollback. Commands run in no order, so
// only one is under way at a time.
func (m *model) print() tea.Cmd {
	if m.printing {
		return nil
	}
	lines := m.transcript.Take()
	if len(lines) == 0 {
		if m.leaving && m.outboxSettled() {
			return tea.Quit
		}
		return nil
	}
	var text strings.Builder
	_, _ = (&colorprofile.Writer{Forward: &text, Profile: m.profile}).WriteString(strings.Join(lines, "\n")) // a builder cannot fail
	if text.Len() == 0 {
		text.WriteString(" ") // an empty text would not be printed
	}
	m.printing = true
	return tea.Sequence(tea.Println(text.String()), func() tea.Msg {
		return then(func() tea.Cmd { m.printing = false; return nil })
	})
}

// tick keeps time while something runs. An idle chat wakes for nothing.
func (m *model) tick() tea.Cmd {
	if m.ticking || (m.state.Conversation.Status != "working" && m.state.Conversation.PendingResults == 0 && !m.away) {
		return nil
	}
	m.ticking = true
	return tea.Tick(frameTime, func(time.Time) tea.Msg {
		return then(func() tea.Cmd {
			m.ticking = false
			if m.frame++; m.frame%int(time.Second/frameTime) != 0 {
				return nil
			}
			return m.loadAgents() // the stream does not tell what goes on inside a sub-agent
		})
	})
}

func (m *model) quit() tea.Cmd {
	m.leaving = true
	return tea.Tick(tidyTimeout, func(time.Time) tea.Msg { return tea.Quit() })
}

func (m *model) path(parts ...string) string {
	return conversationPath(m.state.Conversation, parts...)
}

func conversationPath(c contract.Conversation, parts ...string) string {
	return client.Route("conversations", c.ID) + client.Route(parts...)
}
