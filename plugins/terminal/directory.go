package terminal

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elowend/elowen/plugins/sdk"
)

// directoryKey makes a conversation that has moved start afresh.
func directoryKey(turn sdk.Turn) string { return "directory " + turn.Project.ID + " " + turn.WorkDir }

func currentDirectory(call sdk.Call) string {
	turn := call.Turn()
	return cmp.Or(call.Recall(directoryKey(turn)), turn.WorkDir)
}

// followDirectory remembers where a shell ended, if commands may start there.
func followDirectory(ctx context.Context, call sdk.Call, report sdk.ProcessReport) (remember map[string]string, notice string) {
	current, last := currentDirectory(call), report.Exit.Dir
	if last == "" || last == current || report.Interrupted {
		return nil, ""
	}
	if _, err := call.Executor().Resolve(ctx, last); err != nil {
		return nil, fmt.Sprintf("The next command starts in %s, not in %v.", current, err)
	}
	return map[string]string{directoryKey(call.Turn()): last}, ""
}

// leaveLostDirectory goes back to the working directory if a command could not
// start and the current one is gone. The command is not run there instead: that
// is not what was approved, and "rm *" would mean something else.
func leaveLostDirectory(ctx context.Context, call sdk.Call, cause error) (sdk.Result, error) {
	turn, current := call.Turn(), currentDirectory(call)
	if current == turn.WorkDir || ctx.Err() != nil {
		return sdk.Result{}, cause
	}
	if _, err := call.Executor().ListDir(ctx, current, 0); err == nil {
		return sdk.Result{}, cause
	}
	return sdk.Result{
		Text:     fmt.Sprintf("The command was not run: %v. The next one starts in %s.", cause, turn.WorkDir),
		IsError:  true,
		Remember: map[string]string{directoryKey(turn): turn.WorkDir},
	}, nil
}
