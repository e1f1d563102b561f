package tui

import (
	"runtime"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/prompt"
)

const leaveHint = "Press ctrl+c again to leave"

// key offers a key to the whole chat, then to what is open, then to the composer.
func (m *model) key(key tea.KeyPressMsg) tea.Cmd {
	name, hint := key.String(), m.hint
	switch m.hint = ""; {
	case name == "ctrl+c":
		return m.interrupt(hint == leaveHint)
	case name == "ctrl+d" && m.composer.Empty() && !m.answering():
		return m.quit()
	case name == "ctrl+z" && runtime.GOOS != "windows":
		m.suspended = true
		return tea.Suspend
	case name == "ctrl+b" && m.busy():
		return m.background()
	case name == "ctrl+o":
		if !m.transcript.Unfold() {
			m.hint = "Nothing is folded"
		}
		return nil
	case m.choices != nil:
		return m.choiceKey(key)
	case m.wait != nil && m.wait.Scroll(name):
		return nil
	case m.answering():
		if answer := m.wait.Key(key); answer != nil && answer.Decision == prompt.Edit {
			return m.editPlan()
		} else if answer != nil {
			return m.answer(*answer)
		}
		if m.wait.Focused || key.Text == "" {
			return nil
		}
	case m.wait != nil && (name == "shift+tab" || (m.composer.Empty() && (name == "down" || name == "tab"))):
		m.wait.Focus()
		return nil
	}
	return m.composerKey(key)
}

func (m *model) answering() bool { return m.wait != nil && m.wait.Focused }

func (m *model) composerKey(key tea.KeyPressMsg) tea.Cmd {
	if cmd, taken := m.completionKey(key.String()); taken {
		return cmd
	}
	if key.String() == "esc" && m.busy() {
		return m.stop()
	}
	if m.composer.Key(key) {
		return m.submit()
	}
	return m.complete()
}

func (m *model) submit() tea.Cmd {
	failed := m.history.Err != nil
	text := m.composer.Take()
	if m.completion = (completion{}); !failed {
		m.report("The history cannot be saved", m.history.Err)
	}
	return m.enter(text)
}

func (m *model) choiceKey(key tea.KeyPressMsg) tea.Cmd {
	choices := m.choices
	if choices.Move(key.String()) {
		return nil
	}
	switch m.choices = nil; key.String() {
	case "enter":
		if m.composer.Empty() { // or else it is meant for what was typed meanwhile
			return m.enter(choices.Items[choices.Cursor].Value)
		}
	case "esc":
		return nil
	}
	return m.composerKey(key)
}

func (m *model) paste(paste tea.PasteMsg) tea.Cmd {
	if m.choices = nil; m.wait == nil || !m.wait.Paste(paste) {
		m.composer.Paste(paste.Content)
	}
	m.completion = completion{word: m.composer.Word()}
	return nil
}

// interrupt gives up the nearest thing: what is typed, the work, or the chat.
func (m *model) interrupt(again bool) tea.Cmd {
	switch {
	case again:
		return m.quit()
	case m.choices != nil || !m.composer.Empty():
		m.composer.Take()
		m.choices, m.completion = nil, completion{}
		return nil
	}
	if m.hint = leaveHint; m.busy() && !m.away {
		return m.stop()
	}
	return nil
}

func (m *model) keyHelp() []string {
	keys := prompt.Menu{Cursor: -1, Items: []prompt.Item{
		{Label: "enter", Detail: "Send, or steer the work under way"},
		{Label: `ctrl+j, \ enter`, Detail: "New line"},
		{Label: "↑ ↓", Detail: "Earlier messages"},
		{Label: "@", Detail: "Complete a file's name"},
		{Label: "!command", Detail: "Run a command yourself"},
		{Label: "esc", Detail: "Stop the work"},
		{Label: "ctrl+b", Detail: "Move a command or a sub-agent to the background"},
		{Label: "ctrl+o", Detail: "Unfold the latest output or reasoning"},
		{Label: "ctrl+d, /exit", Detail: "Leave; the work goes on"},
	}}
	return append([]string{"  " + paint.Bold.Render("Keys")}, keys.View(m.width, len(keys.Items))...)
}
