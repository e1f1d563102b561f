package paint

import (
	"fmt"
	"strconv"
	"strings"
)

// Diff draws a unified diff, with the numbers of the new file's lines.
func Diff(unified string, width int) []string {
	var lines []string
	inHunk, number := false, 0
	for line := range strings.SplitSeq(strings.TrimSuffix(unified, "\n"), "\n") {
		if strings.HasPrefix(line, "@@") {
			if inHunk {
				lines = append(lines, Faint.Render("   ⋮"))
			}
			_, after, _ := strings.Cut(line, " +")
			inHunk, number = true, 0
			_, _ = fmt.Sscanf(after, "%d", &number) // without it, lines have no numbers
			continue
		}
		if line == "" || (!inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "))) {
			continue
		}
		style, sign, text, label := Plain, line[:1], line[1:], ""
		switch sign {
		case "-":
			style = Bad
		case "+":
			style = Good
		case " ":
		default:
			style, sign, text = Faint, " ", line
		}
		if number > 0 && (line[0] == '+' || line[0] == ' ') {
			label = strconv.Itoa(number)
			number++
		}
		gutter := fmt.Sprintf("%4s ", label)
		lines = append(lines, Hang(Faint.Render(gutter)+style.Render(sign+" "), Each(style, Break(text, width-len(gutter)-2)))...)
	}
	return lines
}
