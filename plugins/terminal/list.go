package terminal

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed list.md
var listDescription string

func list(_ context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
	var text strings.Builder
	for _, process := range call.Processes().List() {
		kind := string(process.Mode)
		if process.Lingering {
			kind = "left behind by its shell"
		}
		age := time.Since(process.StartedAt).Round(time.Second)
		fmt.Fprintf(&text, "%s (%s, pid %d, %s): %.200q\n", process.ID, kind, process.PID, age, process.Command)
	}
	return sdk.Result{Text: cmp.Or(text.String(), "No processes are running.")}, nil
}
