// Package markdown draws Markdown for a terminal, also while it is written.
package markdown

import (
	"bytes"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/elowend/elowen/internal/tui/paint"
)

// narrowest is the width at which nesting stops indenting.
const narrowest = 8

// grammar leaves out reference links, whose definitions would change text that
// is already printed. They stay as they were written.
var grammar = sync.OnceValue(func() parser.Parser {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		)),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList),
	).Parser()
})

// document is parsed text that holds no control character.
type document struct {
	source []byte
	root   ast.Node
	// continued is set if the first block is code whose start is already drawn.
	continued bool
}

func parse(source string) document {
	d := document{source: []byte(source)}
	d.root = grammar().Parse(text.NewReader(d.source))
	return d
}

// lineStart is where the first line of a block begins.
func (d document) lineStart(block ast.Node) int {
	return bytes.LastIndexByte(d.source[:min(max(block.Pos(), 0), len(d.source))], '\n') + 1
}

// blankBefore reports whether the line before an offset is blank.
func (d document) blankBefore(offset int) bool {
	if offset == 0 {
		return false
	}
	before := d.source[:offset-1]
	return len(bytes.Trim(before[bytes.LastIndexByte(before, '\n')+1:], " \t>")) == 0
}

// blocks draws a node's children. Inside a list they are as far apart as their source.
func (d document) blocks(parent ast.Node, width int) (lines []string) {
	inList := parent.Kind() == ast.KindList || parent.Kind() == ast.KindListItem
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		drawn := d.block(child, width)
		if len(lines) > 0 && len(drawn) > 0 && (!inList || d.blankBefore(d.lineStart(child))) {
			lines = append(lines, "")
		}
		lines = append(lines, drawn...)
	}
	return lines
}

func (d document) block(node ast.Node, width int) []string {
	switch n := node.(type) {
	case *ast.Heading:
		if n.Level > 2 {
			return paint.Wrap(d.inline(n, paint.Bold), width)
		}
		return paint.Wrap(d.inline(n, paint.Strong.Underline(n.Level == 1)), width)
	case *ast.ThematicBreak:
		return []string{paint.Faint.Render(strings.Repeat("─", max(1, min(width, 40))))}
	case *ast.FencedCodeBlock:
		return d.code(n, string(n.Language(d.source)), width)
	case *ast.CodeBlock:
		return d.code(n, "", width)
	case *ast.HTMLBlock:
		raw := string(n.Lines().Value(d.source))
		if n.HasClosure() {
			raw += string(n.ClosureLine.Value(d.source))
		}
		return paint.Break(strings.TrimRight(raw, "\n"), width)
	case *ast.Blockquote:
		if width < narrowest {
			return d.blocks(n, width)
		}
		return paint.Prefix(paint.Faint.Render("│")+" ", d.blocks(n, width-2))
	case *ast.List:
		return d.blocks(n, width)
	case *ast.ListItem:
		return d.item(n, width)
	case *gfm.Table:
		return d.table(n, width)
	}
	return paint.Wrap(d.inline(node, paint.Plain), width)
}

// item keeps the number that was written, so a list reads the same in pieces.
func (d document) item(n *ast.ListItem, width int) []string {
	marker := "• "
	if list, ok := n.Parent().(*ast.List); ok && list.IsOrdered() {
		written, _, _ := bytes.Cut(d.source[min(max(n.Pos(), 0), len(d.source)):], []byte{list.Marker})
		marker = string(bytes.TrimSpace(written)) + ". "
	}
	if width-ansi.StringWidth(marker) < narrowest {
		marker = ""
	}
	lines := d.blocks(n, width-ansi.StringWidth(marker))
	if len(lines) == 0 {
		lines = []string{""}
	}
	return paint.Hang(paint.Faint.Render(marker), lines)
}

// code has no border, so that it can be copied from the terminal.
func (d document) code(n ast.Node, language string, width int) (lines []string) {
	if language != "" && (!d.continued || n != d.root.FirstChild()) {
		lines = append(lines, paint.Faint.Render(paint.Clip(language, width)))
	}
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		line, style := strings.TrimSuffix(string(segment.Value(d.source)), "\n"), paint.Accent
		if language == "diff" {
			switch style = paint.Plain; {
			case strings.HasPrefix(line, "+"):
				style = paint.Good
			case strings.HasPrefix(line, "-"):
				style = paint.Bad
			}
		}
		lines = append(lines, paint.Prefix("  ", paint.Each(style, paint.Break(line, width-2)))...)
	}
	return lines
}
