package markdown

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
)

// inline draws a node's text, with the line breaks that were written.
func (d document) inline(parent ast.Node, style lipgloss.Style) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		out.WriteString(d.span(node, style))
	}
	return out.String()
}

func (d document) span(node ast.Node, style lipgloss.Style) string {
	switch n := node.(type) {
	case *ast.Text:
		value := n.Value(d.source)
		if n.IsRaw() {
			return style.Render(strings.ReplaceAll(string(value), "\n", " "))
		}
		// A character reference can spell a control character.
		text := style.Render(termtext.Harmless(string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value))))))
		if n.SoftLineBreak() || n.HardLineBreak() {
			text += "\n"
		}
		return text
	case *ast.CodeSpan:
		return d.inline(n, style.Foreground(paint.Accent.GetForeground()))
	case *ast.Emphasis:
		if n.Level > 1 {
			return d.inline(n, style.Bold(true))
		}
		return d.inline(n, style.Italic(true))
	case *gfm.Strikethrough:
		return d.inline(n, style.Strikethrough(true))
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return paint.Good.Render("[x]") + " "
		}
		return "[ ] "
	case *ast.Link:
		return d.link(n, n.Destination, style)
	case *ast.Image:
		return d.link(n, n.Destination, style)
	case *ast.AutoLink:
		return style.Render(string(n.Label(d.source)))
	case *ast.RawHTML:
		return string(n.Segments.Value(d.source))
	}
	return d.inline(node, style)
}

// link always shows its address, so that no label can pass for another.
func (d document) link(n ast.Node, address []byte, style lipgloss.Style) string {
	label := d.inline(n, style)
	if len(address) == 0 || ansi.Strip(label) == string(address) {
		return label
	}
	return label + " " + paint.Faint.Render("("+string(address)+")")
}
