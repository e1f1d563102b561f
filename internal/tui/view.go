package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/transcript"
	"github.com/elowend/elowen/plugins/sdk"
)

// The most lines that parts of the live region take.
const (
	menuLines   = 8
	agentLines  = 8
	queuedLines = 4
	cardLines   = 10
)

// View draws the live region. It is always shorter than the terminal: a line
// that scrolled off the top could not be taken back.
func (m *model) View() tea.View {
	if m.width == 0 || m.leaving || m.suspended {
		return tea.View{Content: " ", Cursor: tea.NewCursor(0, 0)}
	}
	room := max(1, m.height-1)
	lines := m.input(room)
	if m.wait != nil && m.choices == nil {
		lines = slices.Concat([]string{""}, m.waitView(room-len(lines)-1), lines)
	}
	above := slices.Concat(m.transcript.Live(m.spinner(), m.isAsked), m.activity())
	lines = paint.Tail(append(above, lines...), room)
	for i, line := range lines {
		lines[i] = paint.Clip(line, m.width)
	}
	title := strings.TrimSuffix("Elowen · "+transcript.Label(m.state.Conversation.Title), " · ")
	return tea.View{Content: strings.Join(lines, "\n"), Cursor: tea.NewCursor(0, 0), WindowTitle: title}
}

func (m *model) spinner() string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	if m.state.Conversation.Status != "working" && m.state.Conversation.PendingResults == 0 && !m.away {
		return paint.Faint.Render("○")
	}
	return paint.Accent.Render(string(frames[m.frame%len(frames)]))
}

// isAsked reports whether the prompt already shows a call.
func (m *model) isAsked(callID string) bool {
	return m.wait != nil && m.wait.CallID == callID && m.wait.ConversationID == m.state.Conversation.ID
}

func (m *model) waitView(height int) []string {
	enter := "↓"
	if !m.composer.Empty() {
		enter = "shift+tab"
	}
	return m.wait.View(m.whoAsks(m.wait.Wait), enter, m.width, height)
}

// input is the composer, above a menu or the status line.
func (m *model) input(room int) []string {
	rule := paint.Faint.Render(strings.Repeat("─", m.width))
	placeholder, below := "Ask anything · / commands · @ files · ! shell", []string{m.statusLine()}
	switch height := min(menuLines, room/2); {
	case m.choices != nil:
		placeholder, below = "Choose with ↑ ↓ and enter, or esc", m.choices.View(m.width, height)
	case len(m.completion.Items) > 0:
		below = m.completion.View(m.width, height)
	case m.busy():
		placeholder = "Type to steer"
	}
	lines := slices.Concat([]string{rule}, m.composer.View(placeholder, !m.answering()), []string{rule}, below)
	if m.wait != nil {
		return lines
	}
	return append([]string{""}, lines...)
}

// activity is what runs, and what is queued behind it.
func (m *model) activity() []string {
	lines := append(limit(m.cards(), cardLines), limit(m.agents.view(m.spinner()), agentLines)...)
	if doing := m.doing(); doing != "" {
		lines = append(lines, doing)
	}
	var queued []string
	for _, q := range m.state.Queued {
		queued = append(queued, paint.Faint.Render("↳ Queued: ")+transcript.Label(q.Text))
	}
	for _, item := range m.outbox {
		if !item.seen {
			queued = append(queued, paint.Faint.Render("↳ Sending: ")+transcript.Label(item.text[:min(len(item.text), 1000)]))
		}
	}
	if lines = append(lines, limit(queued, queuedLines)...); len(lines) == 0 {
		return nil
	}
	return append([]string{""}, lines...)
}

// cards draws the goal, until it is done, and the plugins' live cards.
func (m *model) cards() (lines []string) {
	draw := func(card sdk.Card) {
		lines = append(lines, paint.Bold.Render(transcript.Label(card.Title)))
		lines = append(lines, paint.Prefix("  ", paint.Each(paint.Faint, termtext.CardLines(card)))...)
	}
	if goal := m.state.Conversation.Goal; goal != nil && goal.Status != "done" {
		draw(termtext.GoalCard(*goal))
	}
	for _, shown := range m.state.Cards {
		draw(shown.Card)
	}
	return lines
}

func limit(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1], paint.Faint.Render("… "+paint.Count(len(lines)-most+1, "more line")))
}

func (m *model) doing() string {
	c, offline := m.state.Conversation, slices.IndexFunc(m.state.Waits, isForComputer)
	switch more := len(m.openWaits()) - 1; {
	case m.away:
		return m.spinner() + paint.Warning.Render(" Waiting for the daemon") + paint.Faint.Render("  nothing is lost · `elowen up` starts it")
	case more > 0:
		return paint.Warning.Render(paint.Count(more+1, "request") + " wait for you")
	case m.wait != nil || !m.busy():
		return ""
	case offline >= 0:
		return m.spinner() + " " + paint.Warning.Render("Waiting: "+transcript.Label(m.state.Waits[offline].Reason)) + paint.Faint.Render("  esc stops")
	case m.condition != "":
		return m.spinner() + " " + paint.Warning.Render(transcript.Label(m.condition))
	}
	verb, facts := "Working", []string{elapsed(time.Since(m.since)), "esc stops"}
	if c.Status != "working" && c.Status != "waiting" {
		verb = "Working in the background"
	}
	if (c.Status == "waiting" && c.PendingResults > 0) || slices.ContainsFunc(c.Processes, func(p contract.Process) bool { return p.Mode == "foreground" }) {
		facts = append(facts, "ctrl+b backgrounds")
	}
	return m.spinner() + " " + verb + "  " + paint.Faint.Render(joinFacts(facts...))
}
