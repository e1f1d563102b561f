// Package app is the entry point of an Elowen binary. To build one with other
// plugins, call [Main] from a main package of your own.
package app

import (
	"os"

	"github.com/elowend/elowen/internal/cli"
	"github.com/elowend/elowen/plugins/sdk"
)

// Main runs the command line with the given plugins, and exits.
func Main(version string, plugins ...sdk.Plugin) {
	os.Exit(cli.Run(os.Args[1:], cli.Config{
		Version: version, Plugins: plugins,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
	}))
}
