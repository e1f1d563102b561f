// Package help is the plugin with which a model looks things up in Elowen's own manual.
package help

import (
	"cmp"
	"context"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const articles = 5

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "help", Version: "1.0.0", Label: "Help", Description: "Search Elowen's own documentation."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "HelpSearch", Description: "Search the manual, API and commands of Elowen, which you run in. Use it for any question about Elowen itself.",
		ReadOnly: true, Deferred: true, InDaemon: true,
	}, search))
	return nil
}

type input struct {
	Query string `json:"query"`
}

func search(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	var passages []string
	for _, article := range call.SearchHelp(ctx, in.Query, articles) {
		passages = append(passages, "## "+article.Title+"\n\n"+article.Text)
	}
	return sdk.Result{Text: cmp.Or(strings.Join(passages, "\n\n"), "Nothing was found.")}, nil
}
