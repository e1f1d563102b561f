package markdown

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func plain(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

var samples = map[string]struct{ source, want string }{
	"heading":    {"# Title\ntext", "Title\n\ntext"},
	"inline":     {"a **b** *c* `d_*e*` ~~f~~ \\* &amp;", "a b c d_*e* f * &"},
	"wrapping":   {"one two three four five six seven eight", "one two three four five six\nseven eight"},
	"wide":       {strings.Repeat("漢", 20), strings.Repeat("漢", 15) + "\n" + strings.Repeat("漢", 5)},
	"link":       {"[docs](http://a.test) <b>x</b>", "docs (http://a.test) <b>x</b>"},
	"list":       {"- a\n  - b\n- [x] c\n\n- d", "• a\n  • b\n• [x] c\n\n• d"},
	"numbers":    {"9. a\n10. one two three four five six seven\n    1) c", "9. a\n10. one two three four five\n    six seven\n    1. c"},
	"quote":      {"> a\n>\n> 1. b", "│ a\n│\n│ 1. b"},
	"code":       {"```go\nif x {\n\ty()\n\n}\n```", "go\n  if x {\n      y()\n\n  }"},
	"table":      {"| a | 名前 |\n|--:|---|\n| 100 | x |", "  a  名前\n───  ────\n100  x"},
	"squeezed":   {"|k|v|\n|-|-|\n|id|one two three four five six seven|", "k   v\n──  ──────────────────────────\nid  one two three four five\n    six seven"},
	"records":    {"|a|b|c|\n|-|-|-|\n|aaaaaaaaaaaa|bbbbbbbbbbbb|cccccccccccc|", "a: aaaaaaaaaaaa\nb: bbbbbbbbbbbb\nc: cccccccccccc"},
	"led table":  {"So:\n|a|b|\n|-|-|\n|1|2|", "So:\n\na   b\n──  ──\n1   2"},
	"CRLF":       {"a\r\n\r\n- b\r\n- c", "a\n\n• b\n• c"},
	"controls":   {"a\x1b[2J\x1b]0;title\ab &#27;[2J \u202e", "ab ␛[2J \ufffd"},
	"references": {"[a][1]\n\n[1]: http://a.test", "[a][1]\n\n[1]: http://a.test"},
	"underlined": {"Title\n===\n\n***", "Title\n\n" + strings.Repeat("─", 30)},
}

func TestRender(t *testing.T) {
	for name, sample := range samples {
		assert.Equal(t, sample.want, plain(Render(sample.source, 30)), name)
	}
}

func TestATextInAnyPiecesIsDrawnAsTheWholeIs(t *testing.T) {
	parts := []string{"plain words", "```\nopen", "    indented", "-", "<div>\nx\n</div>", "~~~\n\n\na\n~~~", "a well-known long-running so-called self-hosted thing"}
	for _, name := range []string{"heading", "inline", "wide", "list", "numbers", "quote", "code", "table", "led table", "CRLF", "controls", "underlined"} {
		parts = append(parts, samples[name].source)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var text string
		for range 1 + random.IntN(5) {
			text += parts[random.IntN(len(parts))] + strings.Repeat("\n", 1+random.IntN(2))
		}
		var stream Stream
		var lines []string
		width := 20 + random.IntN(40)
		for end := 0; end < len(text); end += 1 + random.IntN(12) {
			lines = append(lines, stream.Advance(text[:end], width)...)
		}
		lines = append(lines, stream.Finish(text, width)...)
		require.Equal(t, plain(Render(text, width)), plain(lines), "%q", text)
		for _, line := range lines {
			require.LessOrEqual(t, ansi.StringWidth(line), width, "%q", line)
		}
	}
}

func TestLongBlocksFlowBeforeTheyEnd(t *testing.T) {
	for text, want := range map[string][2]string{
		"one\n\ntw":          {"one", "\ntw"},
		"- a\n- b\n- c":      {"• a", "• b\n• c"},
		"```sh\na\nb\nc\nd":  {"sh\n  a\n  b", "  c\n  d"},
		"a | b\n":            {"", "a | b"},
		"red \x1b[3":         {"", "red"},
		"title \x1b]0;unfin": {"", "title"},
	} {
		var stream Stream
		assert.Equal(t, want, [2]string{plain(stream.Advance(text, 30)), plain(stream.Preview(text, 30))}, text)
	}
}
