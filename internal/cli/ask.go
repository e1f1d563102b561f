package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/plugins/sdk"
)

// The decisions on an approval or a plan.
const (
	once    = "once"
	always  = "always"
	approve = "approve"
	deny    = "deny"
)

const (
	cannotApprove = "this run has no terminal on which to ask for approval. " +
		"To allow the call, run again with --yolo (or --accept-edits for edits), or add a rule with `elowen rule add`."
	cannotApproveNode = "this run has no terminal on which to ask for approval, and no switch or rule approves a node. " +
		"Run `elowen workflow resume` on a terminal."
	cannotAsk = "this run has no terminal on which to ask. Go on with your own best judgement, and say what you assumed."
)

// asker answers a turn's waits, one at a time. It works beside the event stream,
// because a wait can be answered elsewhere while the person here thinks.
type asker struct {
	*app
	// console is nil when nobody can be asked.
	console *console
	// followed is the conversation. A wait of any other is a sub-agent's.
	followed string
	// fail ends the run.
	fail context.CancelCauseFunc

	waitID string
	cancel context.CancelFunc
	done   chan struct{}
}

// attend turns to the first open wait, unless the present one is still open.
func (k *asker) attend(ctx context.Context, open []contract.Wait) {
	if answerable := slices.DeleteFunc(slices.Clone(open), func(w contract.Wait) bool { return w.ComputerID != "" }); len(answerable) > 0 {
		open = answerable
	}
	if slices.ContainsFunc(open, func(w contract.Wait) bool { return w.ID == k.waitID }) {
		return
	}
	if k.dismiss(); len(open) == 0 {
		return
	}
	wait, done := open[0], make(chan struct{})
	k.waitID, k.done = wait.ID, done
	ctx, k.cancel = context.WithCancel(ctx)
	go func() {
		defer close(done)
		if err := k.settle(ctx, wait); err != nil && ctx.Err() == nil {
			k.fail(fmt.Errorf("answer the wait %s: %w", wait.ID, err))
		}
	}()
}

func (k *asker) dismiss() {
	if k.waitID != "" {
		k.cancel()
		<-k.done
		k.waitID = ""
	}
}

func (k *asker) settle(ctx context.Context, wait contract.Wait) error {
	if wait.ComputerID != "" {
		k.notef(yellow, "Waiting: %s. Run `elowen connect` on it.", journal.OneLine(wait.Reason))
		return nil
	}
	answer, err := k.obtain(ctx, wait)
	if errors.Is(err, io.EOF) {
		answer, err = contract.WaitAnswer{Decision: deny, Reason: "the person closed the prompt without an answer."}, nil
	}
	if err != nil {
		return err
	}
	return k.link().Answer(ctx, wait.ID, answer)
}

func (k *asker) obtain(ctx context.Context, wait contract.Wait) (contract.WaitAnswer, error) {
	isQuestion, who := wait.Kind == "question", k.whoAsks(ctx, wait)
	if k.console == nil {
		reason := cannotApprove
		if isQuestion || wait.View != nil {
			reason = cannotAsk
		} else if wait.NodeID != "" {
			reason = cannotApproveNode
		}
		if who != "" { // the followed conversation shows its own denials
			k.notef(yellow, "%s asked for %s, and is denied: %s", who, shorten(journal.OneLine(wait.Tool+" "+subjectOf(wait))), reason)
		}
		return contract.WaitAnswer{Decision: deny, Reason: reason}, nil
	}
	k.console.discardTyped()
	if who != "" {
		k.console.styledf(bold, "%s asks:", who)
	}
	switch {
	case wait.Plan != "":
		return k.console.plan(ctx, wait)
	case wait.View != nil:
		return k.console.view(ctx, *wait.View)
	case !isQuestion:
		return k.console.approve(ctx, wait)
	}
	var answer contract.WaitAnswer
	for _, question := range wait.Questions {
		given, err := k.console.question(ctx, question)
		if err != nil {
			return answer, err
		}
		answer.Answers = append(answer.Answers, given)
	}
	return answer, nil
}

// whoAsks names a sub-agent or a node, and is empty for the followed
// conversation itself. Where a name cannot be read, the id will do.
func (k *asker) whoAsks(ctx context.Context, wait contract.Wait) string {
	const node = "The workflow node %q"
	var asking contract.Conversation
	switch {
	case wait.NodeID != "":
		return fmt.Sprintf(node, wait.NodeID)
	case wait.ConversationID == k.followed:
		return ""
	case k.call(ctx, http.MethodGet, client.Route("conversations", wait.ConversationID), nil, &asking) != nil:
		return "The sub-agent " + wait.ConversationID
	}
	siblings, _ := fetchAll[contract.Child](ctx, k.app, client.Route("conversations", asking.ParentID, "children"))
	if slices.ContainsFunc(siblings, func(c contract.Child) bool { return c.ID == asking.ID && c.WorkflowID != "" }) {
		return fmt.Sprintf(node, asking.Title)
	}
	return fmt.Sprintf("The sub-agent %q (%s)", asking.Title, asking.ID)
}

func (c *console) approve(ctx context.Context, wait contract.Wait) (answer contract.WaitAnswer, err error) {
	c.styledf(yellow, "%s needs approval: %s", wait.Tool, wait.Reason)
	c.linef("%s", termtext.Indent(termtext.Arguments(wait.Arguments)))
	prompt := "Allow? [o]nce or [d]eny: "
	if len(wait.Always) > 0 {
		c.linef("Always saves, for this project: %s", termtext.Rules(wait.Always...))
		prompt = "Allow? [o]nce, [a]lways or [d]eny: "
	}
	for answer.Decision == "" {
		line, err := c.readLine(ctx, prompt)
		if err != nil {
			return answer, err
		}
		answer.Decision = parseDecision(line, len(wait.Always) > 0)
	}
	if answer.Decision == deny {
		answer.Reason, err = c.readLine(ctx, "Tell the model why (optional): ")
	}
	return answer, err
}

// parseDecision is empty for a line that decides nothing. No line is a default.
func parseDecision(line string, canSave bool) string {
	switch strings.ToLower(line) {
	case "o", once, "y", "yes":
		return once
	case "d", deny, "n", "no":
		return deny
	case "a", always:
		if canSave {
			return always
		}
	}
	return ""
}

func (c *console) question(ctx context.Context, question sdk.Question) (sdk.Answer, error) {
	c.styledf(yellow, "%s", question.Question)
	for i, option := range question.Options {
		c.linef("  %d. %s", i+1, strings.TrimSuffix(option.Label+": "+option.Description, ": "))
	}
	prompt := "Your answer: "
	if len(question.Options) > 0 {
		if prompt = "A number, or your own words: "; question.MultiSelect {
			prompt = "Numbers, or your own words: "
		}
	}
	for {
		if line, err := c.readLine(ctx, prompt); err != nil || line != "" {
			return parseAnswer(question, line), err
		}
	}
}

// parseAnswer takes a line as options by number if it can, and else as words.
func parseAnswer(question sdk.Question, line string) sdk.Answer {
	var selected []string
	for field := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > len(question.Options) {
			return sdk.Answer{Text: line}
		}
		if label := question.Options[n-1].Label; !slices.Contains(selected, label) {
			selected = append(selected, label)
		}
	}
	if len(selected) == 0 || (len(selected) > 1 && !question.MultiSelect) {
		return sdk.Answer{Text: line}
	}
	return sdk.Answer{Selected: selected}
}

func subjectOf(wait contract.Wait) string {
	if wait.ComputerID != "" {
		return wait.Reason
	} else if wait.View != nil {
		return wait.View.Title
	}
	var questions []string
	for _, question := range wait.Questions {
		questions = append(questions, question.Question)
	}
	return cmp.Or(wait.Plan, wait.Command, wait.Path, strings.Join(questions, " "), termtext.JSON(wait.Arguments))
}
