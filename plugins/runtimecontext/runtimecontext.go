// Package runtimecontext is the plugin that tells a model, with each input, what
// time it is, who is speaking and where its tools run. None of it is in the
// system prompt, so the prompt cache stays valid.
package runtimecontext

import (
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// New returns the plugin.
func New() sdk.Plugin { return plugin{now: time.Now} }

type plugin struct {
	now func() time.Time
}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "runtime-context", Version: "1.0.0", Label: "Runtime context",
		Description: "Tell the model the time, who is speaking and where its tools run.",
	}
}

func (p plugin) Register(host sdk.Host) error {
	host.AddTurnContext(sdk.BeforeUserText, newClock(host, p.now).describe)
	host.AddTurnContext(sdk.BeforeUserText, describeSender)
	host.AddTurnContext(sdk.AfterUserText, describeExecution)
	return nil
}
