// Package files is the plugin with which a model reads, writes and searches
// files: Read, Write, Edit, Glob, Grep and ListDir.
package files

import "github.com/elowend/elowen/plugins/sdk"

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "files", Version: "1.0.0", Label: "Files", Description: "Read, write and search files."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Read", Description: readDescription, ReadOnly: true}, read))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Write", Description: writeDescription, WritesPlan: true}, write))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Edit", Description: editDescription, WritesPlan: true}, edit))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Glob", Description: globDescription, ReadOnly: true}, glob))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Grep", Description: grepDescription, ReadOnly: true}, grep))
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "ListDir", Description: listDirDescription, ReadOnly: true}, listDir))
	return nil
}
