package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
)

// usageFlags is what `usage` was told.
type usageFlags struct {
	by             []string
	from, to, user string
	asCSV, asJSON  bool
}

func (a *app) usageCommand() *cobra.Command {
	var f usageFlags
	command := leaf("usage", "Add up tokens and cost: your own or, for an administrator, everyone's", func(ctx context.Context, _ []string) error {
		return a.showUsage(ctx, f)
	})
	command.Example = "  elowen usage --by account,model\n  elowen usage --from 2026-01-01 --to 2026-03-31 --csv > usage.csv"
	flags := command.Flags()
	flags.StringSliceVar(&f.by, "by", []string{"day"}, "the `GROUPS`: day, model, account or origin")
	flags.StringVar(&f.from, "from", "", "the first UTC `DAY`, such as 2026-01-31 (default: the first of the month)")
	flags.StringVar(&f.to, "to", "", "the last `DAY` (default: today)")
	flags.StringVar(&f.user, "user", "", "only the account of this `NAME`")
	flags.BoolVar(&f.asCSV, "csv", false, "print CSV")
	jsonFlag(command, &f.asJSON)
	command.MarkFlagsMutuallyExclusive("csv", "json")
	return command
}

// query checks the flags, and brings the groups into lower case.
func (f *usageFlags) query() (url.Values, error) {
	for i, group := range f.by {
		if f.by[i] = strings.ToLower(strings.TrimSpace(group)); !slices.Contains([]string{"day", "model", "account", "origin"}, f.by[i]) {
			return nil, usagef("--by takes day, model, account and origin, not %q", group)
		}
	}
	if len(f.by) == 0 {
		f.by = []string{"day"}
	}
	query := url.Values{"groupBy": {strings.Join(f.by, ",")}}
	for name, day := range map[string]string{"from": f.from, "to": f.to} {
		if _, err := time.Parse(time.DateOnly, day); err == nil {
			query.Set(name, day)
		} else if day != "" {
			return nil, usagef("--%s is a day such as 2026-01-31, not %q", name, day)
		}
	}
	return query, nil
}

func (a *app) showUsage(ctx context.Context, f usageFlags) error {
	query, err := f.query()
	if err != nil {
		return err
	}
	user, _, err := a.userOrMe(ctx, f.user)
	if err != nil {
		return err
	}
	if f.user != "" {
		query.Set("accountId", user.ID)
	}
	if f.asCSV {
		return a.link().Ask(ctx, func(ctx context.Context, c *client.Client) error {
			file, err := c.Download(ctx, "/usage.csv?"+query.Encode())
			a.out.text(string(file))
			return err
		})
	}
	rows, err := fetchAll[contract.UsageRow](ctx, a, "/usage?"+query.Encode())
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return a.out.json(contract.List[contract.UsageRow]{Items: rows})
	case len(rows) == 0:
		a.log.linef("Nothing was used on those days.")
	default:
		a.out.table(usageTable(f.by, rows))
	}
	a.out.linef("This month %s has spent %s", user.Username, describeSpend(user.Spend, user.MonthlyCap))
	return nil
}

// usageTable ends with the total.
func usageTable(by []string, rows []contract.UsageRow) [][]string {
	table := [][]string{strings.Split(strings.ToUpper(strings.Join(by, ","))+",REQUESTS,INPUT,CACHE READ,CACHE WRITE,OUTPUT,COST", ",")}
	var total contract.UsageRow
	for _, r := range rows {
		var cells []string
		for _, group := range by {
			cells = append(cells, groupOf(r, group))
		}
		table = append(table, append(cells, usageCells(r)...))
		total.Requests, total.Unpriced, total.Cost = total.Requests+r.Requests, total.Unpriced+r.Unpriced, total.Cost+r.Cost
		total.Input, total.Output = total.Input+r.Input, total.Output+r.Output
		total.CacheRead, total.CacheWrite = total.CacheRead+r.CacheRead, total.CacheWrite+r.CacheWrite
	}
	return append(table, slices.Concat([]string{"Total"}, make([]string, len(by)-1), usageCells(total)))
}

func groupOf(r contract.UsageRow, group string) string {
	switch {
	case group == "day":
		return r.Day
	case group == "model":
		return r.Model
	case group == "origin":
		return r.Origin
	case r.AccountID == "":
		return "(the instance)"
	}
	return cmp.Or(r.Account, "(deleted, id "+r.AccountID+")")
}

func usageCells(r contract.UsageRow) (cells []string) {
	for _, count := range []int64{r.Requests, r.Input, r.CacheRead, r.CacheWrite, r.Output} {
		cells = append(cells, strconv.FormatInt(count, 10))
	}
	switch r.Unpriced {
	case 0:
		return append(cells, termtext.Dollars(r.Cost))
	case r.Requests:
		return append(cells, "unpriced")
	}
	return append(cells, fmt.Sprintf("%s + %d unpriced", termtext.Dollars(r.Cost), r.Unpriced))
}
