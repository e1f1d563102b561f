package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/transcript"
)

// nearlyFull is the percentage of the context window from which its use stands out.
const nearlyFull = 80

func (m *model) welcome() []string {
	return []string{
		paint.Clip(paint.Strong.Render("Elowen")+" "+paint.Faint.Render(joinFacts(m.options.Version, "/help for commands and keys")), m.width),
		paint.Faint.Render(paint.Clip(transcript.Label(m.state.Conversation.WorkDir), m.width)),
	}
}

// statusLine has the model and the project on the left. They give way to the
// mode, the context and the cost.
func (m *model) statusLine() string {
	if m.hint != "" {
		return "  " + paint.Warning.Render(transcript.Label(m.hint))
	}
	c := m.state.Conversation
	var project, mode, jobs string
	if i := slices.IndexFunc(m.catalog.projects, func(p contract.Project) bool { return p.ID == c.ProjectID }); i >= 0 {
		project = m.catalog.projects[i].Name
	}
	if c.Mode == contract.ModePlan {
		mode = paint.Accent.Render("plan") + "  "
	} else if c.Yolo {
		mode = paint.Bad.Render("yolo") + "  "
	} else if c.AcceptEdits {
		mode = paint.Warning.Render("accept edits") + "  "
	}
	if n := len(slices.DeleteFunc(slices.Clone(c.Processes), func(p contract.Process) bool { return p.Mode == "foreground" })); n > 0 {
		jobs = fmt.Sprintf("%d in background", n)
	}
	style := paint.Faint
	if c.Context.Window > 0 && c.Context.Tokens*100 >= nearlyFull*c.Context.Window {
		style = paint.Warning
	}
	right := mode + style.Render(joinFacts(jobs, contextUse(c.Context), cost(c.Usage)))
	room := m.width - ansi.StringWidth(right) - 2
	model := cmp.Or(c.Model, m.catalog.defaultModel) + " " + c.ReasoningLevel
	left := joinFacts(transcript.Label(model), transcript.Label(project))
	if ansi.StringWidth(left) > room-2 {
		left = paint.Clip(left[strings.IndexByte(left, '/')+1:], room-2) // without the provider
	}
	return "  " + paint.Faint.Render(left) + strings.Repeat(" ", max(1, room-ansi.StringWidth(left))) + right
}

func joinFacts(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

func contextUse(c contract.Context) string {
	switch {
	case c.Window > 0:
		return fmt.Sprintf("context %d%%", (c.Tokens*100+c.Window-1)/c.Window)
	case c.Tokens >= 1000:
		return fmt.Sprintf("context %.1fk", float64(c.Tokens)/1000)
	}
	return fmt.Sprintf("context %d", c.Tokens)
}

// cost is in cents, unless that would round it to nothing.
func cost(u contract.Usage) string {
	const cent = 10_000
	switch {
	case u.Cost == nil:
		return "cost unknown"
	case *u.Cost < cent:
		return termtext.Dollars((*u.Cost + 99) / 100 * 100)
	}
	return termtext.Dollars((*u.Cost + cent/2) / cent * cent)
}

func elapsed(d time.Duration) string { return max(d, 0).Truncate(time.Second).String() }
