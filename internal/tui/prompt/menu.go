// Package prompt holds what a person chooses from: menus, approvals and questions.
package prompt

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
)

// Item is one row of a [Menu]. Its text need not be safe.
type Item struct {
	Label, Detail string
	// Value is what choosing it means.
	Value string
}

// Menu is a list with a cursor.
type Menu struct {
	Items  []Item
	Cursor int
}

// Move follows a key that moves the cursor, and reports whether it was one.
func (m *Menu) Move(key string) bool {
	switch n := len(m.Items); {
	case n == 0:
		return false
	case key == "up", key == "ctrl+p":
		m.Cursor = (m.Cursor + n - 1) % n
	case key == "down", key == "ctrl+n":
		m.Cursor = (m.Cursor + 1) % n
	default:
		return false
	}
	return true
}

// View draws at most height rows around the cursor.
func (m *Menu) View(width, height int) (lines []string) {
	rows := len(m.Items)
	if rows > height {
		rows = max(1, height-1)
	}
	first := max(0, min(m.Cursor-rows/2, len(m.Items)-rows))
	column := 0
	for _, item := range m.Items {
		if item.Detail != "" {
			column = max(column, min(ansi.StringWidth(label(item.Label)), width/2))
		}
	}
	for i, item := range m.Items[first : first+rows] {
		text := label(item.Label)
		line := "  " + text
		if first+i == m.Cursor {
			line = paint.Strong.Render("❯ " + text)
		}
		if item.Detail != "" {
			line += strings.Repeat(" ", max(0, column-ansi.StringWidth(text))+2) + paint.Faint.Render(label(item.Detail))
		}
		lines = append(lines, paint.Clip(line, width))
	}
	if rows < len(m.Items) {
		lines = append(lines, paint.Faint.Render(fmt.Sprintf("  %d of %d", m.Cursor+1, len(m.Items))))
	}
	return lines
}

func label(text string) string { return journal.OneLine(termtext.Strip(text)) }
