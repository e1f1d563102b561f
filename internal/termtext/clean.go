// Package termtext makes text safe for a terminal, and holds the wording that
// the command line and the terminal chat share.
package termtext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Harmless makes visible whatever would control a terminal or reorder a line.
// It hides nothing, because people approve commands by what they read.
func Harmless(text string) string {
	const pictures = 0x2400 // Unicode's block of signs for control characters
	var safe strings.Builder
	safe.Grow(len(text))
	for i, r := range text {
		switch {
		case r == '\n', r == '\t', strings.HasPrefix(text[i:], "\r\n"):
		case r < ' ':
			r += pictures
		case unicode.IsControl(r), r >= '\u202A' && r <= '\u202E', r >= '\u2066' && r <= '\u2069':
			r = utf8.RuneError
		}
		safe.WriteRune(r)
	}
	return safe.String()
}

// sequence matches a control sequence, or the start of one at the end of a text.
// None spans lines, so an unfinished one cannot hide what follows.
var sequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*([@-~]|$)|[\]PX^_][^\a\x1b\n]*(\a|\x1b\\|\x1b?$)|[ -/]*([0-~]|$))`)
})

// Strip drops control sequences and the CR of a line's end, and makes any other
// control [Harmless]. It keeps the number of lines. Give it all the text so far,
// and not each piece, because a sequence can be split between pieces.
func Strip(text string) string {
	if strings.Contains(text, "\x1b") {
		text = sequence().ReplaceAllString(text, "")
	}
	return strings.ReplaceAll(Harmless(strings.TrimRight(text, "\r")), "\r\n", "\n")
}

// Indent moves every line in by two spaces.
func Indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\n", "\n  ")
}
