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
	var all bool
	list := listing[contract.Project]{
		usage: "list", summary: "List your projects", none: "You have no project.",
		fetch: func(ctx context.Context, _ []string) ([]contract.Project, error) {
			projects, err := a.projects(ctx, all)
			return projects.items, err
		},
		heading: []string{"ID", "NAME", "KIND", "PATH"},
		row: func(p contract.Project) []string {
			if p.Personal {
				p.Kind += " (personal)"
			}
			return []string{p.ID, p.Name, p.Kind, p.Path}
		},
	}.command(a)
	list.Flags().BoolVar(&all, "all", false, "as an administrator, also those of which you are no member")
	return group("project", "Look after the places where conversations work", list, a.projectAddCommand(), a.projectSetCommand(), a.snapshotCommand(), a.projectDeleteCommand())
}

func (a *app) projectAddCommand() *cobra.Command {
	var name string
	var personal bool
	const summary = "Make a project of a directory on the daemon's machine, or a personal one"
	command := leaf("add [PATH]", summary, func(ctx context.Context, args []string) error {
		want, err := describeProject(optional(args), name, personal)
		if err != nil {
			return err
		}
		var added contract.Project
		if err := a.call(ctx, http.MethodPost, "/projects", want, &added); err != nil {
			return err
		}
		a.out.linef("Added the project %s (%s) at %s", added.Name, added.ID, added.Path)
		return nil
	})
	command.Use = "add PATH | --personal NAME"
	command.Flags().StringVar(&name, "name", "", "its `NAME` (default: the directory's)")
	command.Flags().BoolVar(&personal, "personal", false, "make a managed project of your own, which has a name and no path")
	return command
}

func describeProject(argument, name string, personal bool) (_ contract.NewProject, err error) {
	switch {
	case personal && (argument == "") == (name == ""):
		return contract.NewProject{}, usagef("a personal project takes one NAME, and no path")
	case personal:
		return contract.NewProject{Name: cmp.Or(name, argument), Kind: "managed"}, nil
	case argument == "":
		return contract.NewProject{}, usagef("PATH is missing")
	case !strings.HasPrefix(argument, "/"): // absolute for the daemon, whatever this system is
		argument, err = filepath.Abs(argument)
	}
	return contract.NewProject{Name: cmp.Or(name, filepath.Base(argument)), Kind: "host", Path: argument}, err
}
