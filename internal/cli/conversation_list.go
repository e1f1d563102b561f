package cli

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
)

func (a *app) listCommand() *cobra.Command {
	var pinned, everyone bool
	command := listing[contract.ListedConversation]{
		usage: "list", summary: "List your conversations, latest first", none: "No conversation yet. Start one with `elowen run`.",
		fetch: func(ctx context.Context, _ []string) ([]contract.ListedConversation, error) {
			query := url.Values{"limit": {"500"}, "pinned": {strconv.FormatBool(pinned)}}
			if everyone {
				query.Set("scope", "instance")
			}
			return fetchAll[contract.ListedConversation](ctx, a, "/conversations?"+query.Encode())
		},
		heading: []string{"ID", "STATUS", "ACTIVE", "TOKENS", "COST", "DIRECTORY", "TITLE"},
		row: func(c contract.ListedConversation) []string {
			if everyone {
				c.Title = c.Owner + ": " + c.Title
			}
			used := c.SinceReset
			return []string{c.ID, describeStanding(c), describeTime(c.ActiveAt), fmt.Sprint(used.Tokens), describeCost(used.Cost), c.WorkDir, c.Title}
		},
	}.command(a)
	command.Flags().BoolVar(&pinned, "pinned", false, "only those that are pinned")
	command.Flags().BoolVar(&everyone, "all", false, "list every account's, most tokens first (for administrators)")
	return command
}

func describeStanding(c contract.ListedConversation) string {
	switch {
	case c.PlanSubmitted:
		return c.Status + " (plan submitted)"
	case c.RecoveringWorkflows > 0:
		return c.Status + " (recovering)"
	case c.OpenWaits > 0:
		return fmt.Sprintf("%s (%d open)", c.Status, c.OpenWaits)
	}
	return c.Status
}
