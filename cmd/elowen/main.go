// Command elowen is a self-hosted AI agent: its daemon and its command line.
package main

import (
	"github.com/elowend/elowen/plugins/app"
	"github.com/elowend/elowen/plugins/bundled"
)

// version is set by the linker.
var version = "dev"

func main() { app.Main(version, bundled.Plugins()...) }
