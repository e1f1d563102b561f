package terminal

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed bash.md
var bashDescription string

type bashInput struct {
	Command         string          `json:"command"`
	Cwd             string          `json:"cwd,omitempty" jsonschema:"Directory to change to first"`
	Timeout         int             `json:"timeout,omitempty" jsonschema:"Milliseconds in the foreground; by default 120000, at most 600000"`
	RunInBackground bool            `json:"run_in_background,omitempty"`
	BackgroundMode  sdk.ProcessMode `json:"backgroundMode,omitempty" enum:"job,service" jsonschema:"With run_in_background: a job (the default) will finish; a service, such as a dev server, keeps running and survives Stop"`
}

func (in bashInput) Validate() error {
	if strings.TrimSpace(in.Command) == "" {
		return errors.New("command is empty")
	}
	if in.BackgroundMode == sdk.ProcessService && !in.RunInBackground {
		return errors.New(`backgroundMode "service" needs run_in_background`)
	}
	return checkTimeout(in.Timeout)
}

func (in bashInput) Intent(call sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectCommand, Command: in.Command, Path: in.directory(call)}
}

// directory is where the command starts.
func (in bashInput) directory(call sdk.Call) string {
	if in.Cwd == "~" || strings.HasPrefix(in.Cwd, "~/") || path.IsAbs(in.Cwd) {
		return in.Cwd
	}
	return path.Join(currentDirectory(call), in.Cwd)
}

func (in bashInput) mode() sdk.ProcessMode {
	if in.RunInBackground {
		return cmp.Or(in.BackgroundMode, sdk.ProcessJob)
	}
	return sdk.ProcessForeground
}

func bash(ctx context.Context, call sdk.Call, in bashInput) (sdk.Result, error) {
	report, err := call.Processes().Run(ctx, sdk.RunRequest{
		Command:       sdk.Command{Script: in.Command, Dir: in.directory(call)},
		Mode:          in.mode(),
		Timeout:       duration(in.Timeout),
		KillAtTimeout: call.Turn().Unattended,
		Progress:      call.Progress,
	})
	if err != nil {
		return leaveLostDirectory(ctx, call, err)
	}
	if report.Exit == nil {
		how := "Moved to"
		if in.RunInBackground {
			how = "Started in"
		}
		return present(report, fmt.Sprintf("%s the background as %s %s. You will be told when it exits; "+
			"ProcessOutput reads what it prints.", how, report.Mode, report.ID)), nil
	}

	var notices []string
	failed := report.Interrupted || report.Exit.Code != 0
	if failed {
		notices = append(notices, "The command "+report.Outcome+".")
	}
	remember, notice := followDirectory(ctx, call, report)
	if notice != "" {
		notices = append(notices, notice)
	}
	result := present(report, notices...)
	result.IsError, result.Remember = failed, remember
	return result, nil
}
