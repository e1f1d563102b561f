package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
)

// previewBytes is more than a screen shows of a block that is still open.
const previewBytes = 8 << 10

// Stream draws a text that grows. It hands out each part once, as soon as
// nothing that follows can change it: a block, a list's item or a line of code.
// Each of its methods takes the whole text so far.
type Stream struct {
	// taken is the start of the text, which has been drawn.
	taken string
	// examined is the text up to the last line end that was looked at.
	examined string
	// fence opens the code block that taken ends in, if it does.
	fence string
	// joined is set if no blank line goes before the next lines.
	joined bool
	begun  bool
}

// Render draws a whole text.
func Render(text string, width int) []string { return new(Stream).Finish(text, width) }

// Begun reports whether any line has been handed out.
func (s *Stream) Begun() bool { return s.begun }

// Agrees reports whether text goes on from what has been handed out or, if it is
// not whole yet, still may. A second attempt at a reply often does.
func (s *Stream) Agrees(text string, whole bool) bool {
	if strings.HasPrefix(text, s.taken) {
		return true
	}
	return strings.HasPrefix(s.taken, text) && (!whole || strings.TrimSpace(s.taken[len(text):]) == "")
}

// Advance returns the lines that have become final.
func (s *Stream) Advance(text string, width int) []string {
	text = text[:strings.LastIndexByte(text, '\n')+1]
	if len(text) <= len(s.taken) || text == s.examined {
		return nil
	}
	s.examined = text
	d := parse(s.fence + termtext.Strip(s.rest(text)))
	end, fence, joined := d.settled()
	if end <= len(s.fence) {
		return nil
	}
	// Stripping keeps the number of lines, so they lead back to the text as given.
	taken := len(s.taken)
	for range strings.Count(string(d.source[len(s.fence):end]), "\n") {
		taken += strings.IndexByte(text[taken:], '\n') + 1
	}
	lines := s.draw(text[len(s.taken):taken], width)
	s.taken, s.fence, s.joined, s.begun = text[:taken], fence, joined, s.begun || len(lines) > 0
	return lines
}

// Preview draws the end of what is not final yet.
func (s *Stream) Preview(text string, width int) []string {
	return s.draw(paint.TailBytes(s.rest(text), previewBytes), width)
}

// Finish returns all lines that have not been handed out.
func (s *Stream) Finish(text string, width int) []string { return s.draw(s.rest(text), width) }

func (s *Stream) rest(text string) string { return text[min(len(s.taken), len(text)):] }

func (s *Stream) draw(part string, width int) []string {
	d := parse(s.fence + termtext.Strip(part))
	d.continued = s.fence != ""
	lines := d.blocks(d.root, width)
	if s.begun && !s.joined && len(lines) > 0 {
		return append([]string{""}, lines...)
	}
	return lines
}

// settled returns how much of a document of whole lines is final, and how what
// follows goes on from there.
func (d document) settled() (end int, fence string, joined bool) {
	last := d.root.LastChild()
	if last == nil {
		return 0, "", false
	}
	start := d.lineStart(last)
	switch n := last.(type) {
	case *ast.FencedCodeBlock:
		// One line stays open, so that the rest is never an empty block.
		if count := n.Lines().Len(); count > 1 {
			opening, _, _ := strings.Cut(string(d.source[start:]), "\n")
			return strings.LastIndexByte(string(d.source[:n.Lines().At(count-1).Start]), '\n') + 1, opening + "\n", true
		}
	case *ast.List:
		if n.ChildCount() > 1 {
			start = d.lineStart(n.LastChild())
			return start, "", !d.blankBefore(start)
		}
	case *ast.Paragraph, *ast.Heading, *gfm.Table:
		if d.blankBefore(len(d.source)) {
			return len(d.source), "", false
		}
	}
	return start, "", false
}
