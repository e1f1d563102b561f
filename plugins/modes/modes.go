// Package modes is the plugin with which a model submits a plan, and reports on
// a goal: ExitPlanMode and Goal.
package modes

import "github.com/elowend/elowen/plugins/sdk"

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "modes", Version: "1.0.0", Label: "Plans and goals", Description: "Submit plans, and report on goals."}
}

// Neither tool needs a grant: without it, a mode that a person chose could not end.
func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "ExitPlanMode", Description: planDescription, Repeatable: true, PlanSafe: true, PlanOnly: true, NeedsNoGrant: true,
	}, exitPlanMode))
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "Goal", Description: goalDescription, Repeatable: true, PlanSafe: true, Deferred: true, NeedsNoGrant: true, InDaemon: true,
	}, reportGoal))
	return nil
}

// unasked gives an input the intent of a read, which needs no approval.
type unasked struct{}

func (unasked) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRead} }
