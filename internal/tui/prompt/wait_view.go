package prompt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/markdown"
	"github.com/elowend/elowen/internal/tui/paint"
)

// body is what is asked, which scrolls if it is taller than its room.
type body struct {
	lines            []string
	width, top, room int
}

// Scroll turns the page of a long request, and reports whether the key does that.
func (w *Wait) Scroll(key string) bool {
	switch key {
	case "pgup":
		w.body.top -= w.body.room
	case "pgdown":
		w.body.top += w.body.room
	default:
		return false
	}
	return true
}

// View draws the prompt. who names the sub-agent that asks, if one does, and
// enter is the key that moves into the prompt.
func (w *Wait) View(who, enter string, width, height int) []string {
	width -= 2
	if w.body.width != width {
		w.body.width = width
		w.body.lines = w.request(width)
	}
	head := paint.Bold.Render(paint.Clip(w.title(who), width))
	foot := append(w.choices(width, max(3, w.choiceRoom(height))), paint.Faint.Render(paint.Clip(w.keys(enter), width)))
	lines := slices.Concat([]string{head}, w.body.view(height-len(foot)-2), []string{""}, foot)
	return paint.Prefix(paint.Warning.Render("┃")+" ", lines)
}

// choiceRoom leaves a long request at least half of the height.
func (w *Wait) choiceRoom(height int) int {
	const frame = 3 // the title, a blank line and the keys
	return height - frame - min(len(w.body.lines), (height-frame+1)/2)
}

func (b *body) view(height int) []string {
	if len(b.lines) <= height {
		return b.lines
	}
	b.room = max(1, height-1)
	b.top = max(0, min(b.top, len(b.lines)-b.room))
	end := min(b.top+b.room, len(b.lines))
	position := fmt.Sprintf("Lines %d–%d of %d · pgup, pgdn", b.top+1, end, len(b.lines))
	return append(slices.Clone(b.lines[b.top:end]), paint.Warning.Render(paint.Clip(position, b.width)))
}

func (w *Wait) title(who string) string {
	title := w.Tool + " needs approval"
	if q, ok := w.question(); ok {
		if title = cmp.Or(q.Header, "Question"); len(w.Questions) > 1 {
			title += fmt.Sprintf(" (%d of %d)", len(w.answers)+1, len(w.Questions))
		}
	}
	if w.Plan != "" {
		title = "Carry out this plan?"
	} else if w.Wait.View != nil {
		title = w.Wait.View.Title
	}
	if who != "" {
		title = who + ": " + title
	}
	return label(title)
}

// request draws all that is approved. Control characters are shown, not dropped.
func (w *Wait) request(width int) (lines []string) {
	if q, ok := w.question(); ok {
		return paint.Wrap(termtext.Strip(q.Question), width)
	}
	if w.Plan != "" {
		return markdown.Render(termtext.Harmless(strings.ReplaceAll(w.Plan, "\r\n", "\n")), width)
	} else if w.Wait.View != nil {
		return paint.Wrap(strings.Join(termtext.CardLines(w.Wait.View.Card), "\n"), width)
	}
	visible := func(text string) string { return strings.ReplaceAll(termtext.Harmless(text), "\r", "␍") }
	rest := maps.Clone(w.Arguments)
	if diff := w.diff(); diff != "" {
		lines = append(paint.Break(visible(cmp.Or(w.Path, termtext.Argument(rest, "file_path"))), width), paint.Diff(visible(strings.ReplaceAll(diff, "\r\n", "\n")), width)...)
		for _, name := range []string{"file_path", "content", "old_string", "new_string"} {
			delete(rest, name)
		}
	} else if w.Command != "" {
		lines = paint.Hang(paint.Faint.Render("$ "), paint.Each(paint.Accent, paint.Break(visible(w.Command), width-2)))
		delete(rest, "command")
	}
	if len(rest) > 0 {
		lines = append(lines, paint.Break(visible(termtext.Arguments(rest)), width)...)
	}
	// The usual reasons only repeat what is shown.
	if subject := strings.TrimSuffix(w.Reason, " needs approval"); subject != "" && subject != w.Tool && subject != "`"+w.Command+"`" {
		lines = append(lines, paint.Each(paint.Faint, paint.Wrap(visible(w.Reason), width))...)
	}
	if rule, fits := w.rule(); !fits {
		lines = append(lines, paint.Each(paint.Faint, paint.Wrap("Always saves: "+rule, width))...)
	}
	return lines
}

// diff is the daemon's, or else one of the arguments, whose lines have no numbers.
func (w *Wait) diff() string {
	if w.Diff != "" || (w.Tool != "Edit" && w.Tool != "Write") {
		return w.Diff
	}
	lines := func(name string) string {
		if text := termtext.Argument(w.Arguments, name); text != "" {
			return strings.TrimSuffix(text, "\n") + "\n"
		}
		return ""
	}
	var diff strings.Builder
	for line := range strings.Lines(udiff.Unified("a", "b", lines("old_string"), lines("new_string")+lines("content"))) {
		if strings.HasPrefix(line, "@@") {
			line = "@@\n"
		}
		diff.WriteString(line)
	}
	return diff.String()
}

// choices draws the options, or as many as fit from the cursor back.
func (w *Wait) choices(width, height int) (lines []string) {
	q, _ := w.question()
	options, through := w.options(), 0
	for i, o := range options {
		current := w.Focused && i == w.cursor
		marker, text := fmt.Sprintf("  %d. ", i+1), label(o.label)
		if q.MultiSelect && i < len(q.Options) {
			box := "[ ] "
			if slices.Contains(w.ticked, i) {
				box = "[x] "
			}
			marker += box
		}
		if current {
			marker, text = paint.Strong.Render("❯"+marker[1:]), paint.Strong.Render(text)
		}
		room := width - ansi.StringWidth(marker)
		switch {
		case o.hint != "" && current:
			w.words.Placeholder = o.hint
			w.words.SetWidth(max(4, room-ansi.StringWidth(text)-3))
			lines = append(lines, paint.Clip(marker+text+": "+w.words.View(), width))
		case o.hint != "" && w.words.Value() != "":
			lines = append(lines, paint.Clip(marker+text+": "+label(w.words.Value()), width))
		case o.detail != "":
			text += ": " + paint.Faint.Render(journal.OneLine(termtext.Harmless(o.detail)))
			fallthrough
		default:
			wrapped := paint.Wrap(text, room)
			if most := max(1, height-len(options)+1); len(wrapped) > most { // the others must stay in sight
				wrapped = append(wrapped[:most-1], paint.Clip(wrapped[most-1]+" …", room))
			}
			lines = append(lines, paint.Hang(marker, wrapped)...)
		}
		if current {
			through = len(lines)
		}
	}
	return paint.Tail(lines[:min(len(lines), max(through, height))], height)
}

func (w *Wait) keys(enter string) string {
	switch q, _ := w.question(); {
	case !w.Focused:
		return "Press " + enter + " to answer"
	case q.MultiSelect:
		return "space ticks · enter confirms · esc goes back"
	}
	return "enter confirms · esc goes back"
}
