package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

func (a *app) projectDeleteCommand() *cobra.Command {
	var files, sure bool
	command := leaf("delete NAME", "Delete a project, or try again; its conversations stay", func(ctx context.Context, args []string) error {
		me, err := a.me(ctx)
		if err != nil {
			return err
		}
		projects, err := a.projects(ctx, me.Admin)
		if err != nil {
			return err
		}
		project, err := projects.find(args[0])
		if err != nil {
			return err
		}
		return a.deleteProject(ctx, project, files, sure)
	})
	command.Flags().BoolVar(&files, "delete-files", false, "also delete its directory, for good")
	command.Flags().BoolVarP(&sure, "yes", "y", false, "do not ask")
	return command
}

func (a *app) deleteProject(ctx context.Context, project contract.Project, files, sure bool) error {
	var outlook contract.DeletionOutlook
	route := client.Route("projects", project.ID, "deletion")
	if err := a.call(ctx, http.MethodGet, route, nil, &outlook); err != nil {
		return err
	}
	var choice contract.DeletionChoice
	paths, fate := strings.Join(outlook.Paths, ", "), "are kept"
	if files {
		choice, fate = contract.DeletionChoice{DeleteFiles: true, Paths: outlook.Paths}, "are DELETED"
	}
	if begun := outlook.Begun; begun != nil && begun.DeleteFiles != files {
		a.notef(yellow, "%s has begun this deletion with the other choice for its files, and that stays.", begun.AskedBy)
	} else if begun == nil && !sure {
		if err := a.confirm(ctx, fmt.Sprintf("All work in %s is stopped, and its files in %s %s. Delete it?", project.Name, paths, fate)); err != nil {
			return err
		}
	}
	var deletion contract.Deletion
	if err := a.call(ctx, http.MethodPost, route, choice, &deletion); err != nil {
		return err
	} else if !deletion.Done {
		return fmt.Errorf("the deletion waits for %s, and goes on by itself when it can: %s", deletion.BlockedBy, deletion.Reason)
	}
	if a.out.linef("Deleted the project %s", project.Name); !deletion.DeleteFiles || len(deletion.Kept) > 0 {
		a.out.linef("Its files are kept in %s", paths)
	}
	return nil
}
