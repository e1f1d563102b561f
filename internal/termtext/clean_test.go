package termtext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStrip(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m":             "red",
		"a\x1b]52;c;AAAA\ab":               "ab",
		"a\x1b]8;;http://a.test\x1b\\b":    "ab",
		"a\x1bP+q\x1b\\\x1bc\x1b(Bb":       "ab",
		"a\x1b]0;never ended\nstill shown": "a0;never ended\nstill shown",
		"a\x1b\nb":                         "a␛\nb",
		"a\r\nb\rc\a\u009b\x9b\r":          "a\nb␍c␇\ufffd\ufffd",
	} {
		assert.Equal(t, want, Strip(text), "%q", text)
	}
}

func TestNoPartOfASplitSequenceShows(t *testing.T) {
	for _, sequence := range []string{"\x1b[38;5;1m", "\x1b]0;title\a", "\x1b]0;title\x1b\\"} {
		for end := range len(sequence) + 1 {
			assert.Equal(t, "a", Strip("a"+sequence[:end]), "%q", sequence[:end])
		}
	}
}
