// Package composer is where a person writes: several lines, with pastes and a
// history.
package composer

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
)

const (
	tallest = 8
	// A longer paste is stood in for by a label.
	pasteLines = 20
	pasteBytes = 4 << 10
)

// Composer is the text being written.
type Composer struct {
	area    textarea.Model
	history *History
	// pastes holds pairs of a label and the text that it stands for.
	pastes []string
	// back counts the steps into the history, and draft is what was here before.
	back  int
	draft string
}

// New returns an empty composer.
func New(history *History) *Composer {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight, area.MaxWidth = false, true, 0
	area.MinHeight, area.MaxHeight, area.MaxContentHeight = 1, tallest, 1<<20
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes
	area.SetPromptFunc(2, func(p textarea.PromptInfo) string {
		if p.LineNumber == 0 {
			return "› "
		}
		return "  "
	})
	area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Prompt: paint.Strong, Placeholder: paint.Faint, Selection: paint.Plain.Reverse(true)},
		Blurred: textarea.StyleState{Prompt: paint.Faint, Placeholder: paint.Faint, Text: paint.Faint},
	})
	area.Focus()
	return &Composer{area: area, history: history}
}

// Resize fits the composer to a terminal.
func (c *Composer) Resize(width, height int) {
	c.area.MaxHeight = max(1, min(tallest, height/3))
	c.area.SetWidth(width)
}

// Empty reports whether nothing is written.
func (c *Composer) Empty() bool { return c.area.Value() == "" }

// Text is what is written, with each paste in place of its label.
func (c *Composer) Text() string { return strings.NewReplacer(c.pastes...).Replace(c.area.Value()) }

// Take empties the composer, and returns its text, which the history keeps.
func (c *Composer) Take() string {
	text := c.Text()
	c.history.Add(text)
	c.Set("")
	c.back, c.draft = 0, ""
	return text
}

// Set replaces what is written.
func (c *Composer) Set(text string) {
	c.area.Reset()
	c.pastes = nil
	c.Paste(text)
}

// Paste inserts text. What is long, or what the editor would alter, such as a
// tab, is kept aside as it is.
func (c *Composer) Paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1
	if lines > pasteLines || len(text) > pasteBytes || strings.ContainsAny(termtext.Harmless(text), "\t\uFFFD") || termtext.Harmless(text) != text {
		label := fmt.Sprintf("[Paste %d: %s]", len(c.pastes)/2+1, paint.Count(lines, "line"))
		c.pastes, text = append(c.pastes, label, text), label
	}
	c.edit(tea.PasteMsg{Content: text})
}

func (c *Composer) edit(msg tea.Msg) {
	c.area.Focus()
	c.area, _ = c.area.Update(msg) // its commands only blink a cursor and reach a clipboard
}

// Key edits the text, and reports whether the key sends it.
func (c *Composer) Key(key tea.KeyPressMsg) (send bool) {
	row := c.area.LineInfo()
	switch name := key.String(); {
	case name == "enter" && strings.HasSuffix(c.beforeCursor(), `\`):
		c.edit(tea.KeyPressMsg{Code: tea.KeyBackspace})
		c.edit(key)
	case name == "enter":
		return strings.TrimSpace(c.area.Value()) != ""
	case name == "shift+enter", name == "alt+enter", name == "ctrl+j":
		c.edit(tea.KeyPressMsg{Code: tea.KeyEnter})
	case (name == "up" || name == "ctrl+p") && c.area.Line() == 0 && row.RowOffset == 0:
		c.recall(c.back + 1)
	case (name == "down" || name == "ctrl+n") && c.area.Line() == c.area.LineCount()-1 && row.RowOffset >= row.Height-1:
		c.recall(c.back - 1)
	default:
		c.edit(key)
	}
	return false
}

func (c *Composer) recall(back int) {
	entries := c.history.entries
	if back < 0 || back > len(entries) {
		return
	}
	if c.back == 0 {
		c.draft = c.Text()
	}
	if c.back = back; back == 0 {
		c.Set(c.draft)
	} else {
		c.Set(entries[len(entries)-back])
	}
}

// Recalled reports whether the text is an entry of the history, as it was.
func (c *Composer) Recalled() bool {
	return c.back > 0 && c.Text() == c.history.entries[len(c.history.entries)-c.back]
}

func (c *Composer) beforeCursor() string {
	line := []rune(strings.Split(c.area.Value(), "\n")[c.area.Line()])
	return string(line[:min(c.area.Column(), len(line))])
}

// Word is the word that ends at the cursor. One that begins with @" can hold spaces.
func (c *Composer) Word() string {
	before := c.beforeCursor()
	if i := strings.LastIndex(before, `@"`); i >= 0 && !strings.Contains(before[i+2:], `"`) {
		return before[i:]
	}
	return before[strings.LastIndexByte(before, ' ')+1:]
}

// Complete replaces [Composer.Word].
func (c *Composer) Complete(word string) {
	for range []rune(c.Word()) {
		c.edit(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	c.edit(tea.PasteMsg{Content: word})
}

// View draws the composer. It has a cursor only while it has the keys.
func (c *Composer) View(placeholder string, focused bool) []string {
	area := c.area
	if area.Placeholder = paint.Clip(placeholder, area.Width()); !focused {
		area.Blur()
	}
	return strings.Split(area.View(), "\n")
}
