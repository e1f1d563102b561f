// Package terminal is the plugin with which a model runs commands: Bash,
// ProcessOutput, ListProcesses and KillProcess.
package terminal

import "github.com/elowend/elowen/plugins/sdk"

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "terminal", Version: "1.0.0", Label: "Terminal", Description: "Run shell commands and background processes."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Bash", Description: bashDescription, PlanSafe: true, InDaemon: true}, bash))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "ProcessOutput", Description: outputDescription, ReadOnly: true, InDaemon: true}, output))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "ListProcesses", Description: listDescription, ReadOnly: true, InDaemon: true}, list))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "KillProcess", Description: killDescription, Repeatable: true, InDaemon: true}, kill))
	return nil
}
