package tui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/prompt"
)

// mostEvents is how many events are handled between two redraws.
const mostEvents = 256

// session is what the chat knows of the conversation that it shows.
type session struct {
	state contract.State
	// feed tells this session's events from those of one that was left.
	feed     chan arrival
	unfollow context.CancelFunc
	// unused is set while a conversation that was made for this chat has no message.
	unused, deleted, away bool
	// condition is a retry or a notice, until the work goes on.
	condition string
	// since is when the conversation began to be busy.
	since time.Time

	wait *prompt.Wait
	// answered has the open waits whose answer is on its way.
	answered map[string]bool
	agents   agents
}

// arrival is an event, an absence of the daemon, or the failure that ends a feed.
type arrival struct {
	event client.Event
	away  bool
	err   error
}

// show leaves the conversation, if there is one, and follows another.
func (m *model) show(c contract.Conversation, created bool) tea.Cmd {
	if m.unfollow != nil {
		if m.unfollow(); m.unused {
			left := m.state.Conversation.ID
			m.followers.Go(func() { discard(m.ctx, m.link, left) })
		}
	}
	ctx, cancel := context.WithCancel(m.ctx)
	feed := make(chan arrival, mostEvents)
	m.session = session{state: contract.State{Conversation: c}, feed: feed, unfollow: cancel, unused: created, answered: map[string]bool{}}
	m.transcript.Leave()
	m.followers.Go(func() { follow(ctx, m.link, conversationPath(c, "events"), feed) })
	return m.listen(feed)
}

func follow(ctx context.Context, link client.Link, path string, out chan<- arrival) {
	defer close(out)
	send := func(a arrival) {
		select {
		case out <- a:
		case <-ctx.Done():
		}
	}
	link.Away = func(error) { send(arrival{away: true}) }
	feed := link.Follow(path)
	defer feed.Close()
	for {
		event, err := feed.Next(ctx)
		if send(arrival{event: event, err: err}); err != nil || event.Name == contract.EventDeleted {
			return
		}
	}
}

// listen waits for an arrival, and handles it with all that came behind it.
func (m *model) listen(feed chan arrival) tea.Cmd {
	return func() tea.Msg {
		first, open := <-feed
		if !open {
			return nil
		}
		batch := []arrival{first}
		for range len(feed) {
			batch = append(batch, <-feed)
		}
		return then(func() tea.Cmd {
			if feed != m.feed {
				return nil
			}
			cmds := []tea.Cmd{m.listen(feed)}
			for _, a := range batch {
				cmds = append(cmds, m.arrive(a))
			}
			return tea.Batch(cmds...)
		})
	}
}

func (m *model) arrive(a arrival) (cmd tea.Cmd) {
	if m.away = a.away; a.away {
		return nil
	}
	err := a.err
	if err == nil {
		cmd, err = m.handle(a.event)
	}
	if err != nil {
		m.failure, m.deleted = err, m.deleted || client.HasStatus(err, http.StatusNotFound)
		return m.quit()
	}
	return cmd
}

func (m *model) handle(event client.Event) (cmd tea.Cmd, err error) {
	switch event.Name {
	case contract.EventSnapshot:
		err = client.On(event, func(s contract.Snapshot) {
			cmd, m.unused = m.setState(s.State), m.unused && len(s.Messages) == 0
			m.transcript.Snapshot(s)
		})
	case contract.EventState:
		err = client.On(event, func(s contract.State) { cmd = m.setState(s) })
	case contract.EventMessage:
		err = client.On(event, m.message)
	case contract.EventTurn:
		m.condition = ""
		err = client.On(event, m.transcript.TurnEnd)
	case contract.EventDraft:
		err = client.On(event, m.transcript.Draft)
	case contract.EventDelta:
		m.condition = ""
		err = client.On(event, m.transcript.Delta)
	case contract.EventToolOutput:
		err = client.On(event, m.transcript.ToolOutput)
	case contract.EventRetry:
		err = client.On(event, func(r contract.Retry) {
			m.condition = fmt.Sprintf("Retrying with %s in %s: %s", r.Model, (time.Duration(r.WaitMs) * time.Millisecond).Round(time.Second/10), r.Reason)
		})
	case contract.EventNotice:
		err = client.On(event, func(n contract.Notice) { m.transcript.Note(paint.Warning, n.Message) })
	case contract.EventDeleted:
		m.deleted, err = true, errors.New("the conversation was deleted")
	}
	return cmd, err
}

func (m *model) message(message contract.Message) {
	m.unused, m.condition = false, ""
	m.markSeen(message.ClientID)
	m.state.Queued = slices.DeleteFunc(m.state.Queued, func(q contract.Queued) bool { return q.InputID == message.InputID })
	m.transcript.Message(message)
}

func (m *model) setState(s contract.State) tea.Cmd {
	before := m.state.Conversation
	if m.state = s; !m.busy() {
		m.since = time.Time{}
	} else if m.since.IsZero() {
		m.since = time.Now()
	}
	m.transcript.Dir = s.Conversation.WorkDir
	for _, queued := range s.Queued {
		m.markSeen(queued.ClientID)
	}
	m.attend()
	if s.Conversation.ProjectID != before.ProjectID || (m.catalog.defaultModel == "" && s.Conversation.Status != before.Status) {
		return tea.Batch(m.loadAgents(), m.loadCatalog())
	}
	return m.loadAgents()
}

// busy reports whether there is work to stop.
func (m *model) busy() bool {
	c := m.state.Conversation
	return c.Status == "working" || c.Status == "waiting" || c.PendingResults > 0
}

// attend shows the first open wait, unless the one that shows is still open.
func (m *model) attend() {
	open := m.openWaits()
	if m.wait != nil && slices.ContainsFunc(open, func(w contract.Wait) bool { return w.ID == m.wait.ID }) {
		return
	}
	if m.wait = nil; len(open) > 0 {
		m.wait = prompt.NewWait(open[0])
	}
}

func (m *model) openWaits() []contract.Wait {
	return slices.DeleteFunc(slices.Clone(m.state.Waits), func(w contract.Wait) bool { return m.answered[w.ID] || isForComputer(w) })
}

func (m *model) answer(answer contract.WaitAnswer) tea.Cmd {
	id := m.wait.ID
	m.answered[id] = true
	m.attend()
	return request(m, func(ctx context.Context) (any, error) { return nil, m.link.Answer(ctx, id, answer) }, func(_ any, err error) tea.Cmd {
		if m.report("The answer was refused", err); err != nil {
			delete(m.answered, id)
			m.attend()
		}
		return nil
	})
}

// stop is not repeated, since after a restart it could end later work.
func (m *model) stop() tea.Cmd {
	path := m.path("stop")
	return m.act("The work was not stopped", func(ctx context.Context) error { return m.link.Call(ctx, http.MethodPost, path, nil, nil) })
}

func isForComputer(w contract.Wait) bool { return w.ComputerID != "" }
