package modes

import (
	"context"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const planDescription = "Submit the finished plan. The person approves, edits or rejects it, and an approval ends plan mode."

type planInput struct {
	unasked
	Plan string `json:"plan,omitempty" jsonschema:"The whole plan in Markdown. Leave it out to submit the plan file"`
}

func exitPlanMode(ctx context.Context, call sdk.Call, in planInput) (sdk.Result, error) {
	verdict, err := call.Conversation().SubmitPlan(ctx, in.Plan)
	switch {
	case err != nil:
		return sdk.Result{}, err
	case !verdict.Approved:
		return sdk.Result{Text: strings.TrimSpace("The person rejected the plan. Revise it, and submit it again.\n" + verdict.Reason)}, nil
	case verdict.Edited != "":
		return sdk.Result{Text: "The person edited the plan, and approved it. Carry out their version now:\n\n" + verdict.Edited}, nil
	}
	return sdk.Result{Text: "The person approved the plan. Carry it out now."}, nil
}
