package access

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is one argument of a command.
type word struct {
	// value has its quotes removed. Expansions stay as they were written.
	value string
	// spelling is the same for all ways to quote a literal word.
	spelling string
	// literal means that the command gets exactly value.
	literal bool
	// computed means that it holds a variable or a substitution.
	computed bool
}

func (s *script) word(node *syntax.Word) word {
	w := word{literal: true}
	var value strings.Builder
	source := s.text(node)
	braces := strings.Contains(source, ",") || strings.Contains(source, "..")
	var read func(parts []syntax.WordPart, quoted bool)
	read = func(parts []syntax.WordPart, quoted bool) {
		for _, piece := range parts {
			switch piece := piece.(type) {
			case *syntax.Lit:
				w.literal = unescape(&value, piece.Value, quoted, braces) && w.literal
			case *syntax.SglQuoted:
				value.WriteString(singleQuoted(piece))
				w.literal = w.literal && !piece.Dollar
			case *syntax.DblQuoted:
				read(piece.Parts, true)
				w.literal = w.literal && !piece.Dollar
			default:
				value.WriteString(s.text(piece))
				w.literal, w.computed = false, true
			}
		}
	}
	read(node.Parts, false)
	w.value, w.spelling = value.String(), source
	if w.literal {
		w.spelling = quote(w.value)
	}
	return w
}

// unescape appends text without its backslashes, and reports whether the shell
// would leave it at that: no glob, brace list, tilde or stray dollar.
func unescape(value *strings.Builder, text string, quoted, braces bool) (literal bool) {
	literal = true
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
			i++
			c = text[i]
		case c == '$' && i+1 < len(text):
			literal = false
		case quoted:
		case c == '*', c == '?', c == '[', c == '{' && braces, c == '~' && (i == 0 || text[i-1] == '=' || text[i-1] == ':'):
			literal = false
		}
		value.WriteByte(c)
	}
	return literal
}

func singleQuoted(piece *syntax.SglQuoted) string {
	if piece.Dollar {
		if decoded, _, err := expand.Format(&expand.Config{}, piece.Value, nil); err == nil {
			return decoded
		}
	}
	return piece.Value
}

func quote(value string) string {
	if value != "" && !strings.ContainsAny(value, " \t\r\n'\"\\$`|&;<>()*?[{#") && value[0] != '~' {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}

func values(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.value
	}
	return texts
}
