package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestAReplyIsPrintedOnce(t *testing.T) {
	t.Parallel()
	const withdrawn = "\n[The draft above was cut off. The reply follows.]\n"
	for name, c := range map[string]struct {
		attempts   [][]string
		onTerminal string
	}{
		"not streamed":        {nil, "one two\n"},
		"streamed":            {[][]string{{"", "one", " two"}}, "one two\n"},
		"joined again":        {[][]string{{"", "on"}, {"one ", "two"}}, "one two\n"},
		"retried alike":       {[][]string{{"", "one t"}, {"", "o", "ne tw"}}, "one two\n"},
		"retried otherwise":   {[][]string{{"", "once"}, {"", "on", "e two"}}, "once" + withdrawn + "one two\n"},
		"retried shorter":     {[][]string{{"", "one two three"}, {"", "one two"}}, "one two three" + withdrawn + "one two\n"},
		"replaced while away": {[][]string{{"", "zero"}}, "zero" + withdrawn + "one two\n"},
	} {
		for terminal, want := range map[bool]string{true: c.onTerminal, false: "one two\n"} {
			a := newTestApp(t, nil)
			a.out.terminal = terminal
			v := newView(a.app, "c", true)
			for _, pieces := range c.attempts {
				v.draft(contract.Draft{Text: pieces[0]})
				for _, piece := range pieces[1:] {
					v.delta(contract.Draft{Text: piece})
				}
			}
			v.message(contract.Message{Role: "assistant", Text: "one two"})
			assert.Equal(t, want, a.stdout.String(), name)
		}
	}
}

func TestCommandOutputIsBoundedAndShownOnce(t *testing.T) {
	t.Parallel()
	a := newTestApp(t, nil)
	v := newView(a.app, "c", true)
	v.toolOutput(contract.ToolOutput{CallID: "c", Text: "fir"})
	v.toolOutput(contract.ToolOutput{CallID: "c", Text: "st\r\n" + strings.Repeat("x\n", 30)})
	v.message(contract.Message{Role: "tool", ToolCallID: "c", IsError: true, Text: "[Exit 1.]\nfirst\nx"})
	assert.Equal(t, "  first\n"+strings.Repeat("  x\n", 19)+"  [Exit 1.]\n  … 11 more\n", a.stderr.String())
}

func TestTextCannotControlATerminal(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "␛]0;a␇ b␍c␈ \uFFFD\uFFFD\uFFFD\uFFFD\tž\r\n", termtext.Harmless("\x1b]0;a\a b\rc\b \u009b\x7f\u202e\xff\tž\r\n"))
	assert.Equal(t, `"\u009b\u007fž"`+"\n", harmlessJSON("\"\u009b\x7fž\"\n"))
}

func TestEventLine(t *testing.T) {
	t.Parallel()
	for want, event := range map[string]client.Event{
		`{"type":"turn","id":"7","outcome":"done"}`: {ID: "7", Name: "turn", Data: []byte(`{"outcome":"done"}`)},
		`{"type":"usage"}`:                          {Name: "usage", Data: []byte(`{}`)},
		`{"type":"state","waits":[]}`:               {ID: "3", Name: "snapshot", Data: []byte(`{"waits":[],"messages":[{}],"hasOlder":false}`)},
	} {
		line, err := eventLine(event)
		require.NoError(t, err)
		assert.Equal(t, want+"\n", line)
	}
}

func TestCostsAreExactOrUnknown(t *testing.T) {
	t.Parallel()
	for want, micro := range map[string]*int64{
		"unknown": nil, "$0.00": new(int64(0)), "$0.000001": new(int64(1)), "$12.50": new(int64(12_500_000)),
	} {
		assert.Equal(t, want, describeCost(micro))
	}
}

func TestParseAnswer(t *testing.T) {
	t.Parallel()
	question := sdk.Question{Options: []sdk.Option{{Label: "A"}, {Label: "B"}}}
	assert.Equal(t, sdk.Answer{Selected: []string{"B"}}, parseAnswer(question, "2"))
	for _, words := range []string{"3", "1 2", "1 of each", ","} {
		assert.Equal(t, sdk.Answer{Text: words}, parseAnswer(question, words))
	}
	question.MultiSelect = true
	assert.Equal(t, sdk.Answer{Selected: []string{"B", "A"}}, parseAnswer(question, "2, 1,2"))
}
