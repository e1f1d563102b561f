package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// In milliseconds.
const (
	defaultTimeout = 120_000
	maxTimeout     = 600_000
)

func checkTimeout(milliseconds int) error {
	if milliseconds < 0 || milliseconds > maxTimeout {
		return fmt.Errorf("timeout is in milliseconds, up to %d; run longer work in the background", maxTimeout)
	}
	return nil
}

func duration(milliseconds int) time.Duration {
	return time.Duration(cmp.Or(milliseconds, defaultTimeout)) * time.Millisecond
}

// present puts the notices before the output, where the preview of a long result
// still shows them.
func present(report sdk.ProcessReport, notices ...string) sdk.Result {
	if report.Lingering {
		notices = append(notices, fmt.Sprintf(
			"Processes that it started are still running as %s. You will not be told when they end.", report.ID))
	}
	if report.Partial {
		notices = append(notices, fmt.Sprintf("The output is partial: only its first %d bytes were kept.", len(report.Output)))
	}
	if len(notices) == 0 {
		return sdk.Result{Text: cmp.Or(report.Output, "[No output.]")}
	}
	return sdk.Result{Text: "[" + strings.Join(notices, " ") + "]\n" + report.Output, Partial: report.Partial}
}

// state says whether a process runs, or how it ended.
func state(report sdk.ProcessReport) string {
	if report.Exit == nil {
		return fmt.Sprintf("Process %s is still running.", report.ID)
	}
	return fmt.Sprintf("Process %s %s.", report.ID, report.Outcome)
}
