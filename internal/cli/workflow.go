package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/workflow"
)

func (a *app) workflowCommand() *cobra.Command {
	list := listing[contract.Workflow]{
		usage: "list", summary: "List your workflows, newest first", none: "No workflow yet. Start one with `elowen workflow run`.",
		fetch:   from[contract.Workflow](a, "/workflows"),
		heading: []string{"ID", "STATUS", "DONE", "STARTED", "TITLE"},
		row: func(w contract.Workflow) []string {
			return []string{w.ID, w.Status, describeProgress(w), describeTime(w.CreatedAt), w.Title}
		},
	}
	stop := leaf("stop ID", "Stop a workflow and its running nodes", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodPost, client.Route("workflows", args[0], "stop"), nil, "Stopped the workflow "+args[0])
	})
	return group("workflow", "Run graphs of sub-agents",
		a.workflowRunCommand(), list.command(a), a.workflowStatusCommand(), a.workflowResultCommand(), a.workflowResumeCommand(), stop)
}

func (a *app) workflowRunCommand() *cobra.Command {
	var f runFlags
	var fresh contract.NewWorkflow
	command := leaf("run FILE", "Run a JSON or YAML workflow in this directory", func(ctx context.Context, args []string) (err error) {
		if fresh.File, err = readFile(args[0], workflow.MaxFileBytes>>10); err != nil {
			return fmt.Errorf("read the workflow: %w", err)
		}
		if err := a.ensureDaemon(ctx); err != nil {
			return err
		}
		f.title = journal.Title(journal.Printable(cmp.Or(fresh.Title, filepath.Base(args[0]))))
		conversation, _, err := a.openConversation(ctx, f)
		if err != nil {
			return err
		}
		w := &workflowWork{follower: a.newFollower(conversation, f.asJSON), fresh: &fresh}
		err = w.follow(ctx, w)
		w.tidy(ctx, w, true, err)
		return err
	})
	command.Flags().StringVar(&f.model, "model", "", "the model of the nodes that name none, as `PROVIDER/MODEL`")
	command.Flags().StringVar(&fresh.Title, "title", "", "the `TEXT` to call it, in place of the file's title")
	f.addSwitches(command)
	return command
}

func (a *app) workflowResumeCommand() *cobra.Command {
	var f runFlags
	command := leaf("resume ID", "Run a workflow's unfinished nodes again", func(ctx context.Context, args []string) error {
		var ended contract.Workflow
		if err := a.call(ctx, http.MethodGet, client.Route("workflows", args[0]), nil, &ended); err != nil {
			return err
		}
		// This is refused here, before the switches of work that is under way change.
		if ended.Status == "running" || ended.Status == "done" {
			return fmt.Errorf("the workflow is %s: only one that failed or was stopped can be resumed", ended.Status)
		}
		f.conversation = ended.ConversationID
		conversation, _, err := a.openConversation(ctx, f)
		if err != nil {
			return err
		}
		w := &workflowWork{follower: a.newFollower(conversation, f.asJSON), workflow: ended}
		err = w.follow(ctx, w)
		w.tidy(ctx, w, false, err)
		return err
	})
	f.addSwitches(command)
	return command
}

func (a *app) workflowStatusCommand() *cobra.Command {
	var asJSON bool
	command := leaf("status ID", "Show a workflow's nodes", func(ctx context.Context, args []string) error {
		var w contract.Workflow
		if err := a.call(ctx, http.MethodGet, client.Route("workflows", args[0]), nil, &w); err != nil {
			return err
		}
		if asJSON {
			return a.out.json(w)
		}
		a.showWorkflow(w)
		return nil
	})
	jsonFlag(command, &asJSON)
	return command
}

func (a *app) showWorkflow(w contract.Workflow) {
	a.out.styledf(bold, "%s", w.Title)
	a.out.linef("%s, with %s nodes done, in conversation %s\n", w.Status, describeProgress(w), w.ConversationID)
	rows := [][]string{{"NODE", "STATUS", "AFTER", "SUB-AGENT", "FAILURE"}}
	for _, node := range w.Nodes {
		rows = append(rows, []string{node.ID, node.Status, describeList(node.Deps), cmp.Or(node.ChildID, none), shorten(node.Failure)})
	}
	a.out.table(rows)
}

func (a *app) workflowResultCommand() *cobra.Command {
	var asJSON bool
	command := leaf("result ID NODE", "Print a node's whole result", func(ctx context.Context, args []string) error {
		var result contract.Result
		if err := a.call(ctx, http.MethodGet, client.Route("workflows", args[0], "result")+"?node="+url.QueryEscape(args[1]), nil, &result); err != nil {
			return err
		}
		if asJSON {
			return a.out.json(result)
		}
		a.out.linef("%s", strings.TrimSuffix(result.Text, "\n"))
		return nil
	})
	jsonFlag(command, &asJSON)
	return command
}

func describeProgress(w contract.Workflow) string {
	done := 0
	for _, node := range w.Nodes {
		if node.Status == "done" {
			done++
		}
	}
	return fmt.Sprintf("%d of %d", done, len(w.Nodes))
}
