package turn

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/rules"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

// WaitRequest is what a wait puts to a person.
type WaitRequest struct {
	CallID string `json:"callId"`
	Tool   string `json:"tool"`

	// An approval has these.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Command   string          `json:"command,omitempty"`
	Path      string          `json:"path,omitempty"`
	Diff      string          `json:"diff,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	// Always holds the rules that the answer "always" saves.
	Always []access.Rule `json:"always,omitempty"`

	// ComputerID is that of a computer which is offline.
	ComputerID string `json:"computerId,omitempty"`

	// A question has these.
	Questions []sdk.Question `json:"questions,omitempty"`
}

// Decision answers an approval.
type Decision string

// The answers to an approval.
const (
	Once   Decision = "once"
	Always Decision = "always"
	Deny   Decision = "deny"
)

// WaitAnswer is a person's answer, stored as given. A question takes Answers,
// or the decision [Deny] to decline.
type WaitAnswer struct {
	Decision Decision `json:"decision,omitempty"`
	// Reason goes to the model with a denial.
	Reason  string       `json:"reason,omitempty"`
	Answers []sdk.Answer `json:"answers,omitempty"`
}

// Answer closes an open wait of a conversation, which then goes on.
func (e *Engine) Answer(ctx context.Context, c conversations.Conversation, wait waits.Wait, accountID int64, answer WaitAnswer) error {
	var request WaitRequest
	if err := json.Unmarshal(wait.Request, &request); err != nil {
		return err
	}
	if wait.Kind == waits.Result {
		return waits.ErrNotFound
	} else if wait.Kind == waits.Computer {
		return fault.New(fault.Invalid, "invalid_answer", "a wait for a computer takes no answer: connect that, or stop or move the conversation")
	} else if wait.Answer != nil {
		return waits.ErrClosed
	}
	if err := answer.validate(wait.Kind, request); err != nil {
		return err
	}
	stored, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	err = e.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := e.Store.Accounts.Hold(ctx, accountID); err != nil {
			return err
		}
		if err := e.Store.Conversations.Wake(ctx, c.ID); err != nil {
			return err
		}
		if err := e.Store.Waits.Answer(ctx, wait.ID, accountID, stored); err != nil || answer.Decision != Always {
			return err
		}
		for _, rule := range request.Always {
			saved := rules.Rule{ProjectID: c.ProjectID, Tool: rule.Tool, Command: journal.Printable(rule.Command), Action: string(rule.Action)}
			if _, err := e.Store.Rules.Add(ctx, c.AccountID, saved); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	e.Workflows.Answered(wait)
	e.Wake(c)
	return nil
}

func (a WaitAnswer) validate(kind waits.Kind, request WaitRequest) error {
	invalid := func(format string, args ...any) error {
		return fault.New(fault.Invalid, "invalid_answer", format, args...)
	}
	switch {
	case a.Decision == Deny && a.Answers == nil:
		return nil
	case kind == waits.Approval && (a.Answers != nil || (a.Decision != Once && a.Decision != Always)):
		return invalid(`an approval takes a decision of "once", "always" or "deny"`)
	case kind == waits.Approval:
		return nil
	case a.Decision != "" || len(a.Answers) != len(request.Questions):
		return invalid(`this wait takes %d answers, one for each question, or the decision "deny"`, len(request.Questions))
	}
	for i, question := range request.Questions {
		selected := a.Answers[i].Selected
		if len(selected) > 1 && !question.MultiSelect {
			return invalid("question %d takes one option", i+1)
		}
		for _, label := range selected {
			if !slices.ContainsFunc(question.Options, func(o sdk.Option) bool { return o.Label == label }) {
				return invalid("question %d has no option %q", i+1, label)
			}
		}
	}
	return nil
}

// parked is a wait that a call needs answered before it can go on. The zero
// value is one that the call has opened itself.
type parked struct {
	key     waits.Key
	request WaitRequest
}

func (r *run) waitKey(call journal.PendingCall, kind waits.Kind) waits.Key {
	return waits.Key{ConversationID: r.ID, ReplySeq: call.ReplySeq, Ordinal: call.Ordinal, Kind: kind}
}

// findAnswer returns a wait's answer, or nil while it has none.
func (r *run) findAnswer(key waits.Key) (answer *WaitAnswer, exists bool, err error) {
	wait, err := read(r, func(ctx context.Context) (waits.Wait, error) { return r.Store.Waits.Find(ctx, key) })
	switch {
	case errors.Is(err, waits.ErrNotFound):
		return nil, false, nil
	case err != nil || wait.Answer == nil:
		return nil, true, err
	}
	answer = new(WaitAnswer)
	return answer, true, json.Unmarshal(wait.Answer, answer)
}

// park opens a wait, and ends the run in the same commit.
func (r *run) park(p *parked) error {
	request, err := json.Marshal(p.request)
	if err != nil {
		return err
	}
	if p.key != (waits.Key{}) {
		r.stageWrite(func(ctx context.Context) error { return r.Store.Waits.Open(ctx, p.key, request) })
	}
	return r.release(conversations.Waiting, "")
}
