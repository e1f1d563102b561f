package markdown

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/elowend/elowen/internal/tui/paint"
)

const columnGap = "  "

func (d document) table(n *gfm.Table, width int) (lines []string) {
	var rows [][]string
	widths := make([]int, len(n.Alignments))
	for row, style := n.FirstChild(), paint.Bold; row != nil; row, style = row.NextSibling(), paint.Plain {
		cells := make([]string, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = d.inline(cell, style)
			widths[i] = max(widths[i], 2, min(width, lipgloss.Width(cells[i])))
		}
		rows = append(rows, cells)
	}
	if !squeeze(widths, width-len(columnGap)*(len(widths)-1)) {
		return records(rows, width)
	}
	for i, row := range rows {
		if lines = append(lines, tableRow(row, widths, n.Alignments)...); i == 0 {
			rules := make([]string, len(widths))
			for column, w := range widths {
				rules[column] = strings.Repeat("─", w)
			}
			lines = append(lines, paint.Faint.Render(strings.Join(rules, columnGap)))
		}
	}
	return lines
}

// squeeze narrows the widest columns until all fit, unless that makes them illegible.
func squeeze(widths []int, room int) bool {
	const legible = 12
	for _, w := range widths {
		room -= w
	}
	for ; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= legible {
			return false
		}
		widths[widest]--
	}
	return true
}

func tableRow(cells []string, widths []int, alignments []gfm.Alignment) []string {
	wrapped, height := make([][]string, len(cells)), 0
	for i, cell := range cells {
		wrapped[i] = paint.Wrap(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	lines := make([]string, height)
	for y := range lines {
		for i, cell := range wrapped {
			var text string
			if y < len(cell) {
				text = cell[y]
			}
			left, spare := 0, max(0, widths[i]-ansi.StringWidth(text))
			switch alignments[i] {
			case gfm.AlignRight:
				left = spare
			case gfm.AlignCenter:
				left = spare / 2
			}
			lines[y] += strings.Repeat(" ", left) + text + strings.Repeat(" ", spare-left) + columnGap
		}
		lines[y] = strings.TrimRight(lines[y], " ")
	}
	return lines
}

// records draws a table that is too wide as a paragraph for each row.
func records(rows [][]string, width int) (lines []string) {
	if len(rows) == 1 {
		return paint.Wrap(strings.Join(rows[0], ", "), width)
	}
	for i, row := range rows[1:] {
		if i > 0 {
			lines = append(lines, "")
		}
		for column, cell := range row {
			lines = append(lines, paint.Wrap(rows[0][column]+": "+cell, width)...)
		}
	}
	return lines
}
