package tui

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// hiddenCursor is a terminal whose own cursor stays hidden while the chat has it.
//
// The chat parks that cursor at the top of the live region, and draws another in
// the composer. A terminal that is resized rewraps its lines, so the number of
// rows above any other place is unknown, and a redraw from there would leave
// stale lines in the scrollback. Bubble Tea shows whatever cursor it places.
type hiddenCursor struct{ term.File }

func (h hiddenCursor) Write(p []byte) (int, error) {
	out := bytes.ReplaceAll(p, []byte(ansi.ShowCursor), []byte(ansi.HideCursor))
	if bytes.Contains(p, []byte(ansi.ResetModeBracketedPaste)) { // the terminal is given back
		out = append(out, ansi.ShowCursor...)
	}
	if _, err := h.File.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
