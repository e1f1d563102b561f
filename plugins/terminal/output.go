package terminal

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed output.md
var outputDescription string

type outputInput struct {
	ID      string `json:"id"`
	Block   bool   `json:"block,omitempty"`
	Timeout int    `json:"timeout,omitempty" jsonschema:"Milliseconds to block; by default 120000, at most 600000"`
}

func (in outputInput) Validate() error { return checkTimeout(in.Timeout) }

func output(ctx context.Context, call sdk.Call, in outputInput) (sdk.Result, error) {
	var wait time.Duration
	if in.Block {
		wait = duration(in.Timeout)
	}
	report, err := call.Processes().Output(ctx, in.ID, wait)
	if err != nil {
		return sdk.Result{}, adviseOnID(err)
	}
	if report.Output == "" {
		return present(report, state(report), "No new output."), nil
	}
	return present(report, state(report)), nil
}

func adviseOnID(err error) error {
	if errors.Is(err, sdk.ErrNoProcess) {
		return fmt.Errorf("%w; it may have ended some time ago, and ListProcesses shows what is running", err)
	}
	return err
}
