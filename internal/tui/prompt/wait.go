package prompt

import (
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/plugins/sdk"
)

// longestWords is the API's limit on the reason for a denial.
const longestWords = 10000

// Edit is the decision that asks for an editor on a plan. It is no answer.
const Edit = "edit"

// Wait is an approval, a question, a plan or a view. It appears while a person may be typing,
// so it takes no key until they have moved into it on purpose.
type Wait struct {
	contract.Wait
	// Focused is set while it has the keys.
	Focused bool

	cursor int
	words  textinput.Model
	ticked []int
	// answers are those of the questions so far.
	answers []sdk.Answer
	body    body
}

// option is a row to choose.
type option struct {
	label, detail string
	decision      string
	// value answers a view.
	value *string
	// hint, if set, makes this the row in which words are typed.
	hint string
}

// NewWait returns a prompt that is not focused.
func NewWait(wait contract.Wait) *Wait {
	words := textinput.New()
	words.Prompt, words.CharLimit = "", longestWords
	words.KeyMap.Paste.SetEnabled(false)
	words.SetStyles(textinput.Styles{Focused: textinput.StyleState{Placeholder: paint.Faint}})
	words.Focus()
	return &Wait{Wait: wait, words: words}
}

// Focus gives it the keys, at its first option.
func (w *Wait) Focus() { w.Focused, w.cursor = true, 0 }

// Revise shows the person's own version of a plan, which is then what they approve.
func (w *Wait) Revise(plan string) {
	if strings.TrimSpace(plan) != "" {
		w.Plan, w.body, w.cursor = plan, body{}, 0
	}
}

func (w *Wait) question() (sdk.Question, bool) {
	if len(w.answers) < len(w.Questions) {
		return w.Questions[len(w.answers)], true
	}
	return sdk.Question{}, false
}

func (w *Wait) options() (options []option) {
	if q, ok := w.question(); ok {
		for _, o := range q.Options {
			options = append(options, option{label: o.Label, detail: o.Description})
		}
		return append(options, option{label: "Your own words", hint: "type an answer"}, option{label: "Decline to answer", decision: "deny"})
	}
	if w.Plan != "" {
		return []option{
			{label: "Approve", decision: "approve"}, {label: "Edit", detail: "in your editor", decision: Edit},
			{label: "Reject", decision: "deny", hint: "what should change?"},
		}
	}
	if view := w.Wait.View; view != nil {
		for _, action := range view.Actions {
			options = append(options, option{label: action.Label, value: &action.Value})
		}
		if view.Input != "" {
			options = append(options, option{label: view.Input, hint: "type an answer"})
		}
		return append(options, option{label: "Decline to answer", decision: "deny"})
	}
	options = []option{{label: "Allow once", decision: "once"}}
	if len(w.Always) > 0 {
		rule, fits := w.rule()
		if !fits {
			rule = "the rule above"
		}
		options = append(options, option{label: "Always", detail: rule, decision: "always"})
	}
	return append(options, option{label: "Deny", decision: "deny", hint: "tell the model why (optional)"})
}

// rule is what "always" saves. One that does not fit its row is shown with the request.
func (w *Wait) rule() (text string, fits bool) {
	text = termtext.Harmless(termtext.Rules(w.Always...)) + " in this project"
	return text, len(w.Always) == 0 || ansi.StringWidth("  2. Always: "+text) <= w.body.width
}

// Key takes a key while the prompt is focused. It returns the answer once that
// is whole. A letter that has no use here gives the focus back.
func (w *Wait) Key(key tea.KeyPressMsg) *contract.WaitAnswer {
	options := w.options()
	q, _ := w.question()
	number, _ := strconv.Atoi(key.Text)
	switch name := key.String(); {
	case name == "esc", name == "shift+tab":
		w.Focused = false
	case name == "up":
		w.cursor = max(0, w.cursor-1)
	case name == "down", name == "tab":
		w.cursor = min(len(options)-1, w.cursor+1)
	case name == "enter":
		return w.choose(options[w.cursor])
	case options[w.cursor].hint != "":
		w.words, _ = w.words.Update(key) // its commands only blink a cursor
	case number >= 1 && number <= len(options):
		w.cursor = number - 1
		w.tick(q)
	case name == "space":
		w.tick(q)
	case key.Text != "":
		w.Focused = false
	}
	return nil
}

// Paste adds to the words being typed, and reports whether any are.
func (w *Wait) Paste(paste tea.PasteMsg) bool {
	if w.Focused = w.Focused && w.options()[w.cursor].hint != ""; w.Focused {
		w.words, _ = w.words.Update(paste)
	}
	return w.Focused
}

func (w *Wait) tick(q sdk.Question) {
	if i := slices.Index(w.ticked, w.cursor); i >= 0 {
		w.ticked = slices.Delete(w.ticked, i, i+1)
	} else if q.MultiSelect && w.cursor < len(q.Options) {
		w.ticked = append(w.ticked, w.cursor)
	}
}

func (w *Wait) choose(chosen option) *contract.WaitAnswer {
	words := strings.TrimSpace(w.words.Value())
	q, _ := w.question()
	if chosen.hint == "" && !q.MultiSelect {
		words = ""
	}
	switch {
	case chosen.decision == "approve":
		return &contract.WaitAnswer{Decision: chosen.decision, Plan: w.Plan}
	case chosen.decision != "":
		return &contract.WaitAnswer{Decision: chosen.decision, Reason: words}
	case chosen.value != nil:
		return &contract.WaitAnswer{Value: chosen.value}
	case w.Wait.View != nil && words != "":
		return &contract.WaitAnswer{Value: new(w.words.Value())}
	}
	answer := sdk.Answer{Text: words}
	for i, o := range q.Options {
		if slices.Contains(w.ticked, i) || (len(w.ticked) == 0 && i == w.cursor) {
			answer.Selected = append(answer.Selected, o.Label)
		}
	}
	if answer.Text == "" && answer.Selected == nil {
		return nil
	}
	if w.answers = append(w.answers, answer); len(w.answers) == len(w.Questions) {
		return &contract.WaitAnswer{Answers: w.answers}
	}
	w.cursor, w.ticked, w.body = 0, nil, body{}
	w.words.Reset()
	return nil
}
