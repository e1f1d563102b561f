package terminal

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed kill.md
var killDescription string

type killInput struct {
	ID string `json:"id"`
}

func kill(ctx context.Context, call sdk.Call, in killInput) (sdk.Result, error) {
	report, err := call.Processes().Kill(ctx, in.ID)
	if err != nil {
		return sdk.Result{}, adviseOnID(err)
	}
	if report.Interrupted {
		return present(report, state(report)), nil
	}
	return present(report, fmt.Sprintf("Nothing of %s runs any more. Its shell %s earlier.", report.ID, report.Outcome)), nil
}
