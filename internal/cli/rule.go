package cli

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
)

func (a *app) ruleCommand() *cobra.Command {
	list := listing[contract.Rule]{
		usage: "list", summary: "List your rules; the last one that matches a call wins", none: "You have no rule.",
		fetch:   from[contract.Rule](a, "/rules"),
		heading: []string{"ID", "ACTION", "TOOL", "COMMAND", "PROJECT"},
		row: func(r contract.Rule) []string {
			return []string{r.ID, r.Action, r.Tool, cmp.Or(r.Command, "any"), cmp.Or(r.ProjectID, "all")}
		},
	}
	remove := leaf("remove ID", "Remove a rule", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodDelete, client.Route("rules", args[0]), nil, "Removed rule "+args[0])
	})
	return group("rule", "Say what tools may do without asking", list.command(a), a.ruleAddCommand(), remove)
}

func (a *app) ruleAddCommand() *cobra.Command {
	var rule contract.Rule
	command := leaf("add allow|ask|deny TOOL [COMMAND]", "Add a rule after the others", func(ctx context.Context, args []string) error {
		rule.Action, rule.Tool, rule.Command = strings.ToLower(args[0]), args[1], strings.Join(args[2:], "")
		if !slices.Contains([]string{"allow", "ask", "deny"}, rule.Action) {
			return usagef("the action is allow, ask or deny, not %q", args[0])
		}
		if rule.ProjectID != "" {
			project, err := a.findProject(ctx, rule.ProjectID)
			if err != nil {
				return err
			}
			rule.ProjectID = project.ID
		}
		if err := a.call(ctx, http.MethodPost, "/rules", rule, &rule); err != nil {
			return err
		}
		a.out.linef("Added rule %s: %s", rule.ID, termtext.Rules(rule))
		return nil
	})
	command.Example = "  elowen rule add allow Bash 'go test *'"
	command.Flags().StringVar(&rule.ProjectID, "project", "", "apply it only in the project with this `NAME` or id")
	return command
}
