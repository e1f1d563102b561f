package transcript

import (
	"encoding/json"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/plugins/sdk"
)

// How much of a call is shown unfolded.
const (
	resultLines = 4
	diffLines   = 40
	liveLines   = 6
	liveBytes   = 4 << 10
	// typedLines is for a command that the person ran to see its output.
	typedLines = 40
)

// call is a tool call that has no result yet.
type call struct {
	contract.ToolCall
	// output is the end of what it has printed.
	output string
}

func (t *Transcript) findCall(id string) int {
	return slices.IndexFunc(t.calls, func(c *call) bool { return c.ID == id })
}

// ToolOutput adds to what a running call has printed.
func (t *Transcript) ToolOutput(o contract.ToolOutput) {
	if i := t.findCall(o.CallID); i >= 0 {
		t.calls[i].output = paint.TailBytes(t.calls[i].output+o.Text, liveBytes)
	}
}

// subject is what a call is about. Its control characters are shown, not dropped.
func (t *Transcript) subject(c contract.ToolCall) string {
	subject := termtext.Subject(c)
	if questions := []sdk.Question(nil); json.Unmarshal(c.Arguments["questions"], &questions) == nil && len(questions) > 0 {
		subject = paint.Count(len(questions), "question")
	}
	if t.Dir != "" && c.Arguments["command"] == nil {
		subject = strings.TrimPrefix(subject, t.Dir+"/")
	}
	return journal.OneLine(termtext.Harmless(subject))
}

func (t *Transcript) header(c contract.ToolCall, mark string) string {
	return paint.Clip(mark+" "+paint.Bold.Render(Label(c.Name))+" "+t.subject(c), t.Width)
}

func (t *Transcript) liveCall(c *call, mark string) []string {
	printed := output(c.output, paint.Faint)(t.Width - 2*margin)
	return append([]string{t.header(c.ToolCall, mark)}, beneath(paint.Tail(printed, liveLines))...)
}

func (t *Transcript) result(m contract.Message) {
	c := contract.ToolCall{Name: "Result"} // its call is older than the snapshot
	if i := t.findCall(m.ToolCallID); i >= 0 {
		c = t.calls[i].ToolCall
		t.calls = slices.Delete(t.calls, i, i+1)
	}
	f := fold{Label(c.Name) + " " + t.subject(c), output(m.Text, paint.Faint)}
	mark, most := paint.Good.Render("✓"), resultLines
	switch {
	case m.IsError:
		mark, f.draw = paint.Bad.Render("✗"), output(m.Text, paint.Plain)
	case len(m.Attachments) > 0:
		for _, file := range m.Attachments {
			m.Text += "\n" + termtext.Download(t.conversation, file)
		}
		f.draw, most = output(m.Text, paint.Plain), typedLines
	case m.Diff != "":
		f.draw, most = func(width int) []string { return paint.Diff(termtext.Strip(m.Diff), width) }, diffLines
	case c.Name == "AskUserQuestion":
		f.draw, most = answers(m.Text), typedLines
	case c.Name == "Read" && len(m.Images) == 0:
		t.keep(f)
		t.Add(append([]string{t.header(c, mark)}, beneath([]string{paint.Faint.Render(paint.Count(strings.Count(strings.TrimSpace(m.Text), "\n")+1, "line"))})...)...)
		return
	}
	if command := termtext.Argument(c.Arguments, "command"); command != "" && command == t.Ran {
		most = typedLines
	}
	t.Add(append([]string{t.header(c, mark)}, t.under(f, most)...)...)
}

// under draws the first lines of something beneath its header.
func (t *Transcript) under(f fold, most int) []string {
	return beneath(t.folded(f, t.Width-2*margin, most))
}

func beneath(lines []string) []string { return paint.Prefix("  "+paint.Faint.Render("│")+" ", lines) }

// output draws what a program printed. Of a line that it rewrote, as progress
// bars do, the last version shows.
func output(text string, style lipgloss.Style) func(width int) []string {
	return func(width int) (lines []string) {
		for line := range strings.Lines(strings.Trim(text, "\r\n")) {
			line = strings.TrimRight(line, "\r\n")
			lines = append(lines, paint.Wrap(termtext.Strip(line[strings.LastIndexByte(line, '\r')+1:]), width)...)
		}
		return paint.Each(style, lines)
	}
}

// answers draws the result of a question, which has a line of JSON for each answer.
func answers(text string) func(width int) []string {
	return func(width int) (lines []string) {
		for line := range strings.Lines(text) {
			var given struct {
				Question string `json:"question"`
				sdk.Answer
			}
			if json.Unmarshal([]byte(line), &given) == nil {
				said := strings.Trim(strings.Join(append(given.Selected, given.Text), ", "), ", ")
				lines = append(lines, paint.Wrap(paint.Faint.Render(Label(given.Question))+" "+Label(said), width)...)
			}
		}
		if lines == nil {
			return output(text, paint.Faint)(width)
		}
		return lines
	}
}
