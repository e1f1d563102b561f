package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

func (a *app) requestCommand() *cobra.Command {
	var limit int
	logs := listing[contract.RequestLog]{
		usage: "logs", summary: "List the request logs, the latest written first", none: "No request is logged.",
		fetch: func(ctx context.Context, _ []string) ([]contract.RequestLog, error) {
			var page contract.List[contract.RequestLog]
			err := a.call(ctx, http.MethodGet, "/requests?limit="+strconv.Itoa(limit), nil, &page)
			return page.Items, err
		},
		heading: []string{"LOG", "ACCOUNT", "LATEST", "REQUESTS", "STORED", "TITLE"},
		row: func(l contract.RequestLog) []string {
			return []string{l.ID, cmp.Or(l.Username, "-"), describeTime(l.LastAt), strconv.FormatInt(l.Requests, 10), describeBytes(l.StoredBytes), l.Title}
		},
	}.command(a)
	logs.Flags().IntVar(&limit, "limit", 50, "show the latest `N`, up to 500")
	list := listing[contract.LoggedRequest]{
		usage: "list LOG", summary: "List the requests of a conversation or another log, with where their prefix broke", none: "That log has no request.",
		fetch: func(ctx context.Context, args []string) ([]contract.LoggedRequest, error) {
			return fetchAll[contract.LoggedRequest](ctx, a, client.Route("requests", args[0])+"?limit=500")
		},
		heading: []string{"NUMBER", "TIME", "PURPOSE", "MODEL", "SIZE", "SHARED", "BREAK"},
		row: func(r contract.LoggedRequest) []string {
			broke := "-"
			if r.Break != nil {
				broke = fmt.Sprintf("at %s: %s", r.Break.Segment, cmp.Or(strings.Join(r.Break.Reasons, ", "), "no reason recorded"))
			}
			if r.Failed {
				r.Purpose += " (failed)"
			}
			return []string{
				strconv.FormatInt(r.Number, 10), describeTime(r.At), r.Purpose, r.Model, describeBytes(int64(r.Bytes)), fmt.Sprint(r.Shared, " of ", r.Segments), broke,
			}
		},
	}
	show := leaf("show LOG NUMBER", "Print a request as the provider got it", func(ctx context.Context, args []string) error {
		c, err := a.connect()
		if err != nil {
			return err
		}
		sent, err := c.Download(ctx, client.Route("requests", args[0], args[1], "body"))
		if err != nil {
			return err
		}
		return a.copyReply(bytes.NewReader(sent))
	})
	return group("request", "Inspect what was sent to providers (for administrators)", logs, list.command(a), show)
}
