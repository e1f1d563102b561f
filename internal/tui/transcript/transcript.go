// Package transcript turns a conversation's events into lines: finished ones,
// which are handed out once, and live ones, which are drawn anew each time.
package transcript

import (
	"maps"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
)

const (
	// margin is the width of the mark before a block.
	margin = 2
	// spokenLines is how much of a person's message is shown unfolded.
	spokenLines = 20
	// mostFolds bounds what is kept for Unfold.
	mostFolds = 50
)

// Transcript is one terminal's output.
type Transcript struct {
	// Width holds for the lines to come.
	Width int
	// Dir is left out of the paths inside it.
	Dir string
	// Ran is the latest command that the person ran. More of its output is shown.
	Ran string

	finished []string
	// conversation is the id of the one that is shown.
	conversation string
	// shown has the ids of the conversation's messages that have been drawn.
	shown map[string]bool
	reply reply
	calls []*call
	folds []fold
}

// fold is the whole of something that was shown in part.
type fold struct {
	title string
	draw  func(width int) []string
}

// Take returns the lines that were finished since it was last called.
func (t *Transcript) Take() (lines []string) {
	lines, t.finished = t.finished, nil
	return lines
}

// Add finishes a block of lines, after a blank one.
func (t *Transcript) Add(lines ...string) {
	t.finished = append(append(t.finished, ""), lines...)
}

// Note finishes a block of any text.
func (t *Transcript) Note(style lipgloss.Style, text string) {
	t.Add(paint.Prefix("  ", paint.Each(style, paint.Wrap(termtext.Strip(strings.TrimRight(text, "\n")), t.Width-margin)))...)
}

// Leave forgets the conversation, before another is shown.
func (t *Transcript) Leave() {
	t.shown, t.reply, t.calls = nil, reply{}, nil
}

// Snapshot draws the messages that have not been drawn. One that shares none
// with those that have follows a clear.
func (t *Transcript) Snapshot(s contract.Snapshot) {
	t.conversation = s.Conversation.ID
	if slices.ContainsFunc(s.Messages, func(m contract.Message) bool { return t.shown[m.ID] }) {
		t.noteRewind(s.Messages)
	} else {
		if len(t.shown) > 0 && !s.HasOlder {
			t.Add(paint.Faint.Render(paint.Clip("── The conversation begins anew ──", t.Width)))
		}
		if t.Leave(); s.HasOlder {
			t.Note(paint.Faint, "Earlier messages: elowen conversation show "+s.Conversation.ID)
		}
	}
	for _, m := range s.Messages {
		t.Message(m)
	}
}

// noteRewind says so if messages that have been drawn are no longer among the latest.
func (t *Transcript) noteRewind(latest []contract.Message) {
	drawn := len(t.shown)
	maps.DeleteFunc(t.shown, func(id string, _ bool) bool {
		first := latest[0].ID
		older := len(id) < len(first) || len(id) == len(first) && id < first
		return !older && !slices.ContainsFunc(latest, func(m contract.Message) bool { return m.ID == id })
	})
	if len(t.shown) < drawn {
		t.calls = nil
		t.Add(paint.Faint.Render(paint.Clip("── Rewound by "+paint.Count(drawn-len(t.shown), "message")+" ──", t.Width)))
	}
}

// Message draws a committed message, unless it has been drawn.
func (t *Transcript) Message(m contract.Message) {
	if t.shown[m.ID] {
		return
	}
	if t.shown == nil {
		t.shown = map[string]bool{}
	}
	switch t.shown[m.ID] = true; m.Role {
	case "user":
		t.spoken(m)
	case "assistant":
		t.commitReply(m)
	case "tool":
		t.result(m)
	default:
		t.event(m)
	}
}

// TurnEnd drops what the turn has left unfinished.
func (t *Transcript) TurnEnd(end contract.TurnEnd) {
	t.withdraw("[This draft was cut off.]")
	if t.calls = nil; end.Message != nil {
		t.Message(*end.Message)
	}
}

// Typed draws a line that was typed here and is not journaled.
func (t *Transcript) Typed(line string) { t.spoken(contract.Message{Text: line}) }

func (t *Transcript) spoken(m contract.Message) {
	draw := func(width int) []string {
		return paint.Each(paint.Bold, paint.Wrap(termtext.Strip(strings.TrimRight(m.Text, "\n")), width))
	}
	lines := t.folded(fold{"Message", draw}, t.Width-margin, spokenLines)
	for _, file := range m.Attachments {
		lines = append(lines, paint.Faint.Render(paint.Clip("+ "+Label(file.Name), t.Width-margin)))
	}
	t.Add(paint.Hang(paint.Strong.Render("› "), lines)...)
}

func (t *Transcript) event(m contract.Message) {
	title, body, _ := strings.Cut(m.Text, "\n")
	if m.About != "" {
		title, body = m.About, m.Text
	}
	mark, style := paint.Accent, paint.Plain
	if m.IsError {
		mark, style = paint.Bad, paint.Bad
	}
	lines := paint.Hang(mark.Render("◆ "), paint.Each(style, paint.Wrap(Label(title), t.Width-margin)))
	t.Add(append(lines, t.under(fold{Label(title), output(body, paint.Faint)}, resultLines)...)...)
}

// folded draws the first lines of something, and keeps the whole for Unfold.
func (t *Transcript) folded(f fold, width, most int) []string {
	lines := f.draw(width)
	if len(lines) <= most+1 {
		return lines
	}
	t.keep(f)
	return append(lines[:most], paint.Faint.Render(paint.Clip("… "+paint.Count(len(lines)-most, "more line")+" (ctrl+o)", width)))
}

func (t *Transcript) keep(f fold) { t.folds = append(t.folds[max(0, len(t.folds)-mostFolds+1):], f) }

// Unfold draws the whole of the latest thing that is folded, if there is one.
func (t *Transcript) Unfold() bool {
	if len(t.folds) == 0 {
		return false
	}
	f := t.folds[len(t.folds)-1]
	t.folds = t.folds[:len(t.folds)-1]
	t.Add(paint.Faint.Render("▾ ") + paint.Bold.Render(paint.Clip(f.title, t.Width-margin)))
	t.finished = append(t.finished, paint.Prefix("  ", f.draw(t.Width-margin))...)
	return true
}

// Live draws the unfinished reply and the running calls. mark goes before a call.
func (t *Transcript) Live(mark string, hidden func(callID string) bool) []string {
	lines := t.liveReply()
	for _, c := range t.calls {
		if !hidden(c.ID) {
			lines = append(append(lines, ""), t.liveCall(c, mark)...)
		}
	}
	return lines
}

// Label is any text as one safe line.
func Label(text string) string { return journal.OneLine(termtext.Strip(text)) }
