// Package subagent is the plugin with which a model delegates to sub-agents and
// runs workflows of them.
package subagent

import "github.com/elowend/elowen/plugins/sdk"

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "subagent", Version: "1.0.0", Label: "Sub-agents", Description: "Delegate to sub-agents, and run workflows.",
		Capabilities: []sdk.Capability{sdk.CanDelegate},
	}
}

func (plugin) Register(host sdk.Host) error {
	for _, tool := range append(delegateTools(), workflowTools()...) {
		host.AddTool(tool)
	}
	return nil
}

// acts describes a tool that starts or stops work. What it starts is keyed on
// its call, and is never wider than its caller.
func acts(name, description string) sdk.Spec {
	return sdk.Spec{Name: name, Description: description, Repeatable: true, PlanSafe: true, InDaemon: true}
}

func looks(name, description string) sdk.Spec {
	return sdk.Spec{Name: name, Description: description, ReadOnly: true, InDaemon: true}
}

// unasked gives an input the intent of a read. Delegating needs no approval,
// because each call of the child passes the gate itself.
type unasked struct{}

func (unasked) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRead} }

// inForeground reads the background argument, whose default is true.
func inForeground(background *bool) bool { return background != nil && !*background }

// report returns the work's result, or else says that it goes on.
func report(handle sdk.Handle, err error, goesOn string) (sdk.Result, error) {
	if handle.Result != nil {
		return *handle.Result, err
	}
	return sdk.Result{Text: goesOn + "\nid: " + handle.ID}, err
}
