package cli

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
)

func (a *app) projectCommand() *cobra.Command {
	list := listing[contract.Project]{
		usage: "list", summary: "List your projects", none: "You have no project.", fetch: from[contract.Project](a, "/projects"),
		heading: []string{"ID", "NAME", "KIND", "PATH"},
		row:     func(p contract.Project) []string { return []string{p.ID, p.Name, p.Kind, p.Path} },
	}
	var name string
	add := leaf("add PATH", "Make a project of a directory on the daemon's machine", func(ctx context.Context, args []string) (err error) {
		path := args[0]
		if !strings.HasPrefix(path, "/") { // absolute for the daemon, whatever this system is
			if path, err = filepath.Abs(path); err != nil {
				return err
			}
		}
		var added contract.Project
		want := contract.NewProject{Name: cmp.Or(name, filepath.Base(path)), Kind: "host", Path: path}
		if err := a.call(ctx, http.MethodPost, "/projects", want, &added); err != nil {
			return err
		}
		a.out.linef("Added the project %s (%s) at %s", added.Name, added.ID, added.Path)
		return nil
	})
	add.Flags().StringVar(&name, "name", "", "its `NAME` (default: the directory's)")
	return group("project", "Look after the places where conversations work", list.command(a), add)
}
