package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
	"github.com/elowend/elowen/plugins/sdk"
)

func (c *console) plan(ctx context.Context, wait contract.Wait) (answer contract.WaitAnswer, err error) {
	c.styledf(yellow, "The plan is ready:")
	c.linef("%s", termtext.Indent(wait.Plan))
	c.styledf(faint, "To approve a version of your own: elowen answer %s approve --plan FILE", wait.ID)
	for {
		line, err := c.readLine(ctx, "Carry it out? [y]es or [n]o: ")
		switch decision := parseDecision(line, false); {
		case err != nil || decision == once:
			return contract.WaitAnswer{Decision: approve}, err
		case decision == deny:
			reason, err := c.readLine(ctx, "What should change? ")
			return contract.WaitAnswer{Decision: deny, Reason: reason}, err
		}
	}
}

func (c *console) view(ctx context.Context, view sdk.View) (contract.WaitAnswer, error) {
	c.styledf(yellow, "%s", view.Title)
	c.linef("%s", strings.Join(termtext.CardLines(view.Card), "\n"))
	for i, action := range view.Actions {
		c.linef("  %d. %s", i+1, action.Label)
	}
	prompt := "A number: "
	if view.Input != "" {
		prompt = journal.OneLine(termtext.Strip(view.Input)) + ": "
	}
	for {
		line, err := c.readLine(ctx, prompt)
		if n, _ := strconv.Atoi(line); n >= 1 && n <= len(view.Actions) {
			return contract.WaitAnswer{Value: &view.Actions[n-1].Value}, nil
		} else if err != nil || (line != "" && view.Input != "") {
			return contract.WaitAnswer{Value: &line}, err
		}
	}
}
