package modes

import (
	"context"
	"errors"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const goalDescription = "Report on the goal that the person set. Keep its subgoals current as you work. " +
	"Give an outcome only when the whole goal is done and checked, or when you cannot go on without the person."

type goalInput struct {
	unasked
	Subgoals []sdk.Subgoal   `json:"subgoals,omitzero" jsonschema:"The whole list"`
	Outcome  sdk.GoalOutcome `json:"outcome,omitempty" enum:"done,blocked"`
	Note     string          `json:"note,omitempty" jsonschema:"With an outcome: what was achieved, or what is in the way"`
}

func (in goalInput) Validate() error {
	switch {
	case in.Outcome == "" && in.Subgoals == nil:
		return errors.New("give subgoals, an outcome or both")
	case in.Outcome == sdk.GoalBlocked && strings.TrimSpace(in.Note) == "":
		return errors.New("say in note what is in the way")
	}
	return nil
}

func reportGoal(ctx context.Context, call sdk.Call, in goalInput) (sdk.Result, error) {
	err := call.Conversation().ReportGoal(ctx, sdk.GoalReport{Outcome: in.Outcome, Note: in.Note, Subgoals: in.Subgoals})
	if in.Outcome != "" {
		return sdk.Result{Text: "Recorded. No further turn starts by itself: tell the person how things stand."}, err
	}
	return sdk.Result{Text: "Recorded."}, err
}
