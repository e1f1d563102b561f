package turn

import (
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

func invalidAnswer(format string, args ...any) error {
	return fault.New(fault.Invalid, "invalid_answer", format, args...)
}

// validate refuses an answer that is not one to this request.
func (a WaitAnswer) validate(kind waits.Kind, request WaitRequest) error {
	switch {
	case a.Answers != nil && kind != waits.Question, a.Plan != "" && kind != waits.Plan, a.Value != nil && kind != waits.View:
		return invalidAnswer("the answer has a field that a wait of the kind %q does not take", kind)
	case a.Decision == Deny && a.Answers == nil && a.Plan == "" && a.Value == nil:
		return nil
	case kind == waits.Question:
		return a.validateAnswers(request.Questions)
	case kind == waits.Plan:
		return a.validatePlan()
	case kind == waits.View && (a.Decision != "" || a.Value == nil || !request.View.Accepts(*a.Value)):
		return invalidAnswer(`a view takes as value that of one of its actions, or any text if it has an input; or else the decision "deny"`)
	case kind == waits.Approval && a.Decision != Once && a.Decision != Always:
		return invalidAnswer(`an approval takes a decision of "once", "always" or "deny"`)
	}
	return nil
}

func (a WaitAnswer) validatePlan() error {
	if a.Decision != Approve {
		return invalidAnswer(`a plan takes the decision "approve", with your own version or without, or "deny"`)
	} else if a.Plan != "" && strings.TrimSpace(a.Plan) == "" {
		return invalidAnswer("the plan is empty")
	} else if err := checkPlan(a.Plan); err != nil {
		return invalidAnswer("%v", err)
	}
	return nil
}

func (a WaitAnswer) validateAnswers(questions []sdk.Question) error {
	if a.Decision != "" || len(a.Answers) != len(questions) {
		return invalidAnswer(`this wait takes %d answers, one for each question, or the decision "deny"`, len(questions))
	}
	for i, question := range questions {
		selected := a.Answers[i].Selected
		if len(selected) > 1 && !question.MultiSelect {
			return invalidAnswer("question %d takes one option", i+1)
		}
		for _, label := range selected {
			if !slices.ContainsFunc(question.Options, func(o sdk.Option) bool { return o.Label == label }) {
				return invalidAnswer("question %d has no option %q", i+1, label)
			}
		}
	}
	return nil
}
