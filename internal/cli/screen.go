package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
)

// style is the parameter of a terminal's colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// screen is an output stream. No text that it is given can control a terminal.
type screen struct {
	w                io.Writer
	terminal, colour bool

	mu      sync.Mutex
	midLine bool
	// err is the first failure to write.
	err error
}

func newScreen(w io.Writer, getenv func(string) string) *screen {
	terminal := asTerminal(w) != nil
	return &screen{w: w, terminal: terminal, colour: terminal && getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"}
}

// asTerminal returns nil for a stream that is not a terminal.
func asTerminal(stream any) *os.File {
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

func (s *screen) write(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text == "" || s.err != nil {
		return
	}
	s.midLine = !strings.HasSuffix(text, "\n")
	_, s.err = io.WriteString(s.w, text)
}

// text continues the current line.
func (s *screen) text(text string) { s.write(termtext.Harmless(text)) }

// endLine ends the current line, if one is begun.
func (s *screen) endLine() {
	s.mu.Lock()
	begun := s.midLine
	s.mu.Unlock()
	if begun {
		s.write("\n")
	}
}

func (s *screen) linef(format string, args ...any) { s.styledf(plain, format, args...) }

func (s *screen) styledf(as style, format string, args ...any) {
	text := termtext.Harmless(fmt.Sprintf(format, args...))
	if s.colour && as != plain {
		text = "\x1b[" + string(as) + "m" + text + "\x1b[0m"
	}
	s.write(text + "\n")
}

// table aligns rows, the first of which is the heading.
func (s *screen) table(rows [][]string) {
	var text strings.Builder
	aligner := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = termtext.Harmless(journal.OneLine(cell))
		}
		_, _ = io.WriteString(aligner, strings.TrimRight(strings.Join(cells, "\t"), " ")+"\n") // a builder cannot fail
	}
	_ = aligner.Flush()
	for line := range strings.Lines(text.String()) {
		s.write(strings.TrimRight(line, " \n") + "\n")
	}
}

func (s *screen) json(value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	s.write(harmlessJSON(data.String()))
	return err
}

// harmlessJSON escapes the control characters that JSON allows in a string.
func harmlessJSON(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
