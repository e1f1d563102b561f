package usage

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/store/usage/internal/query"
)

// Report asks for totals over whole UTC days.
type Report struct {
	FirstDay, LastDay time.Time
	// AccountID is zero for every account.
	AccountID int64

	ByDay, ByModel, ByAccount, ByOrigin bool
}

// Row is one group of a report. What the report does not group by is zero.
type Row struct {
	// Day is as 2006-01-02, and Model as provider/model.
	Day, Model string
	AccountID  int64
	Surface    string
	// Turns and Errors are zero in a report by model, since a turn can use several.
	Turns, Errors int64
	Totals
}

// Report reads the ledger that has the wanted columns. No ledger has both model
// and account, so that report adds up the receipts.
func (s *Store) Report(ctx context.Context, r Report) ([]Row, error) {
	params := query.ReportByOriginParams{
		ByDay: r.ByDay, ByAccount: r.ByAccount, ByOrigin: r.ByOrigin, FirstDay: r.FirstDay, LastDay: r.LastDay, OnlyAccount: r.AccountID,
	}
	switch {
	case !r.ByModel:
		return rows(s.q.ReportByOrigin(ctx, params))
	case r.AccountID == 0 && !r.ByAccount && !r.ByOrigin:
		return rows(s.q.ReportByProvider(ctx, query.ReportByProviderParams{ByDay: r.ByDay, FirstDay: r.FirstDay, LastDay: r.LastDay}))
	}
	return rows(s.q.ReportByReceipt(ctx, query.ReportByReceiptParams(params)))
}

func rows[T query.ReportByOriginRow | query.ReportByProviderRow | query.ReportByReceiptRow](found []T, err error) ([]Row, error) {
	list := make([]Row, len(found))
	for i := range found {
		r := query.ReportByOriginRow(found[i])
		list[i] = Row{Day: r.Day, Model: r.Model, AccountID: r.AccountID, Surface: r.Surface, Turns: r.Turns, Errors: r.Errors, Totals: Totals{
			Requests: r.Requests, Unpriced: r.Unpriced, Cost: r.Cost, Input: r.Input, Output: r.Output, CacheRead: r.CacheRead, CacheWrite: r.CacheWrite,
		}}
	}
	return list, err
}
