package cli

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

const computersPath = "/computers"

func (a *app) computerCommand() *cobra.Command {
	list := listing[contract.Computer]{
		usage: "list", summary: "List your computers", none: "You have paired no computer: run `elowen connect` on one.",
		fetch: from[contract.Computer](a, computersPath), heading: []string{"ID", "NAME", "STATE", "SYSTEM", "DIRECTORIES"},
		row: func(c contract.Computer) []string {
			return []string{c.ID, c.Name, describeConnection(c), c.System, strings.Join(c.Dirs, ", ")}
		},
	}
	days := listing[contract.ComputerDay]{
		usage: "usage NAME", summary: "Show a computer's commands, edits and spend by day", none: "Nothing has been done on it.",
		fetch: func(ctx context.Context, args []string) ([]contract.ComputerDay, error) {
			c, err := a.findComputer(ctx, args[0])
			if err != nil {
				return nil, err
			}
			return fetchAll[contract.ComputerDay](ctx, a, client.Route("computers", c.ID, "usage"))
		},
		heading: []string{"DAY", "COMMANDS", "EDITS", "REQUESTS", "COST"},
		row: func(d contract.ComputerDay) []string {
			return []string{d.Day, strconv.FormatInt(d.Commands, 10), strconv.FormatInt(d.Edits, 10), strconv.FormatInt(d.Requests, 10), describeCost(&d.Cost)}
		},
	}
	revoke := leaf("revoke NAME", "Cut a computer off for good; its project and usage stay", func(ctx context.Context, args []string) error {
		c, err := a.findComputer(ctx, args[0])
		if err != nil {
			return err
		}
		return a.change(ctx, http.MethodDelete, client.Route("computers", c.ID), nil, "Revoked "+c.Name)
	})
	return group("computer", "Look after your paired computers", list.command(a), days.command(a), revoke)
}

func describeConnection(c contract.Computer) string {
	switch {
	case c.Revoked:
		return "revoked"
	case c.Online:
		return "online"
	case c.LastSeenAt != nil:
		return "offline since " + describeTime(*c.LastSeenAt)
	}
	return "offline"
}

func (a *app) findComputer(ctx context.Context, name string) (contract.Computer, error) {
	items, err := fetchAll[contract.Computer](ctx, a, computersPath)
	if err != nil {
		return contract.Computer{}, err
	}
	return directory[contract.Computer]{"computer", "computer list", items, func(c contract.Computer) (string, string) { return c.ID, c.Name }}.find(name)
}
