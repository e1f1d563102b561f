// Package paint holds the terminal chat's styles, and fits text to a width.
// Its functions take text that termtext has made safe.
package paint

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Only the terminal's own colours are used, and no background, so that its
// theme decides what is legible.
var (
	Plain   = lipgloss.NewStyle()
	Bold    = Plain.Bold(true)
	Faint   = Plain.Faint(true)
	Accent  = Plain.Foreground(lipgloss.Cyan)
	Strong  = Accent.Bold(true)
	Good    = Plain.Foreground(lipgloss.Green)
	Warning = Plain.Foreground(lipgloss.Yellow)
	Bad     = Plain.Foreground(lipgloss.Red)
)

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// Wrap breaks text between words. Each line opens and closes its own styles.
func Wrap(text string, width int) []string {
	width = max(width, 2)
	// Wrap can leave a line that ends in a hyphen or a space one cell too long.
	return balanced(ansi.Hardwrap(ansi.Wrap(expandTabs(text), width, ""), width, false))
}

// Break breaks text at the edge and keeps every space, as code needs.
func Break(text string, width int) []string {
	return balanced(ansi.Hardwrap(expandTabs(text), max(width, 2), true))
}

func balanced(text string) []string {
	if !strings.Contains(text, "\x1b") {
		return strings.Split(text, "\n")
	}
	var out strings.Builder
	writer := lipgloss.NewWrapWriter(&out)
	_, _ = writer.Write([]byte(text)) // a builder cannot fail
	_ = writer.Close()
	return strings.Split(out.String(), "\n")
}

// Clip cuts one line to a width.
func Clip(line string, width int) string {
	return ansi.Truncate(expandTabs(line), max(width, 1), "…")
}

// Each gives every line a style.
func Each(style lipgloss.Style, lines []string) []string {
	styled := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			styled[i] = style.Render(line)
		}
	}
	return styled
}

// Hang puts a marker before the first line, and as much space before the others.
func Hang(marker string, lines []string) []string {
	hung := Prefix(strings.Repeat(" ", ansi.StringWidth(marker)), lines)
	if len(hung) > 0 {
		hung[0] = marker + lines[0]
	}
	return hung
}

// Prefix puts the same text before every line.
func Prefix(prefix string, lines []string) []string {
	prefixed := make([]string, len(lines))
	for i, line := range lines {
		if prefixed[i] = prefix + line; line == "" {
			prefixed[i] = strings.TrimRight(prefix, " ")
		}
	}
	return prefixed
}

// Tail returns the last n lines.
func Tail(lines []string, n int) []string { return lines[max(0, len(lines)-max(n, 0)):] }

// TailBytes returns about the last n bytes, from the start of a line if one begins there.
func TailBytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	text = text[len(text)-n:]
	if _, rest, _ := strings.Cut(text, "\n"); rest != "" {
		return rest
	}
	return strings.ToValidUTF8(text, "")
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
