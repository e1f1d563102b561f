package turn

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/elowend/elowen/internal/access"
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

	// Plan is the text of a submitted plan.
	Plan string `json:"plan,omitempty"`

	View *sdk.View `json:"view,omitempty"`
}

// Decision answers an approval or a plan.
type Decision string

// The decisions. A plan takes the last two.
const (
	Once    Decision = "once"
	Always  Decision = "always"
	Approve Decision = "approve"
	Deny    Decision = "deny"
)

// WaitAnswer is a person's answer, stored as given. A question takes Answers
// and a view a Value, or the decision [Deny] to decline.
type WaitAnswer struct {
	Decision Decision `json:"decision,omitempty"`
	// Reason goes to the model with a denial.
	Reason  string       `json:"reason,omitempty"`
	Answers []sdk.Answer `json:"answers,omitempty"`
	// Plan is their own version of a plan that they approve.
	Plan  string  `json:"plan,omitempty"`
	Value *string `json:"value,omitempty"`
}

// Answer closes an open wait of a conversation, which then goes on.
func (e *Engine) Answer(ctx context.Context, c conversations.Conversation, wait waits.Wait, accountID int64, answer WaitAnswer) error {
	var request WaitRequest
	if err := json.Unmarshal(wait.Request, &request); err != nil {
		return err
	}
	if wait.Kind == waits.Result || wait.Kind == waits.CallEnd {
		return waits.ErrNotFound
	} else if wait.Kind == waits.Computer {
		return invalidAnswer("a wait for a computer takes no answer: connect that, or stop or move the conversation")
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
