// Command elowen is a self-hosted AI agent: its daemon and its command line.
package main

import (
	"github.com/elowend/elowen/plugins/app"
	"github.com/elowend/elowen/plugins/askuser"
	"github.com/elowend/elowen/plugins/files"
	"github.com/elowend/elowen/plugins/project"
	"github.com/elowend/elowen/plugins/runtimecontext"
	"github.com/elowend/elowen/plugins/subagent"
	"github.com/elowend/elowen/plugins/terminal"
)

// version is set by the linker.
var version = "dev"

func main() {
	app.Main(version,
		files.New(),
		terminal.New(),
		askuser.New(),
		runtimecontext.New(),
		subagent.New(),
		project.New(),
	)
}
