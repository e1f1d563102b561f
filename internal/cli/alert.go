package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/journal"
)

func (a *app) alertCommand() *cobra.Command {
	list := listing[contract.Alert]{
		usage: "list", summary: "List your alerts, the worst and newest first", none: "You have no alert.",
		fetch:   from[contract.Alert](a, "/alerts"),
		heading: []string{"ID", "SEVERITY", "SINCE", "SOURCE", "MESSAGE"},
		row: func(alert contract.Alert) []string {
			return []string{alert.ID, alert.Severity, describeTime(alert.ShownAt), alert.Source, journal.OneLine(alert.Message)}
		},
	}
	var every bool
	dismiss := leaf("dismiss [ID]", "Hide an alert from yourself, until it gets worse or comes back", func(ctx context.Context, args []string) error {
		switch id := optional(args); {
		case every == (id != ""):
			return usagef("give an alert's id, or --all")
		case every:
			return a.change(ctx, http.MethodPost, "/alerts/dismiss", nil, "Dismissed all alerts")
		default:
			return a.change(ctx, http.MethodPost, client.Route("alerts", id, "dismiss"), nil, "Dismissed alert "+id)
		}
	})
	dismiss.Flags().BoolVar(&every, "all", false, "dismiss all of them")
	return group("alert", "See what needs your attention", list.command(a), dismiss)
}
