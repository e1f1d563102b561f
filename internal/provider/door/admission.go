package door

import (
	"context"
	"fmt"
	"time"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/usage"
)

var errNoPayer = fault.New(fault.Forbidden, "no_payer", "the account that would pay for this request is deleted or disabled")

// PayerQuery is the one query that admits a payer's request.
type PayerQuery func(context.Context) (usage.Payer, error)

// routeRefusal rules out one route. Another model or key may still be admitted.
type routeRefusal struct{ cause *fault.Error }

func (r routeRefusal) Error() string { return r.cause.Message }
func (r routeRefusal) Unwrap() error { return r.cause }

func refuseRoute(kind fault.Kind, code, format string, args ...any) error {
	return routeRefusal{fault.New(kind, code, format, args...)}
}

// admit comes before every attempt, and reads everything afresh. It counts
// settled spend, so the requests that are in flight at a cap can overshoot it.
func (d *Door) admit(ctx context.Context, route route, request Request) error {
	if !request.ForInstance {
		if err := d.admitPayer(ctx, route, request); err != nil {
			return err
		}
	}
	limit := route.account.MonthlyCap
	if limit == nil {
		return nil
	}
	spend, err := d.store.Usage.ProviderAccountSpend(ctx, route.account.ID)
	if err == nil && spend >= *limit {
		return refuseRoute(fault.Limited, "provider_cap", "the monthly cap of %s on the key %q of provider %q is reached; it resets on %s",
			dollars(*limit), route.account.Label, route.Model.Provider, nextMonth())
	}
	return err
}

func (d *Door) admitPayer(ctx context.Context, route route, request Request) error {
	read := request.Read
	if read == nil {
		read = func(query PayerQuery) (usage.Payer, error) { return query(ctx) }
	}
	payer, err := read(func(ctx context.Context) (usage.Payer, error) {
		return d.store.Usage.Payer(ctx, request.Origin.AccountID)
	})
	switch model := route.Model.Ref(); {
	case err != nil:
		return err
	case payer.Disabled:
		return errNoPayer
	case payer.MonthlyCap != nil && payer.Spend >= *payer.MonthlyCap:
		return fault.New(fault.Limited, "spend_cap", "this account's monthly spend cap of %s is reached (%s spent); it resets on %s",
			dollars(*payer.MonthlyCap), dollars(payer.Spend), nextMonth())
	case !access.Grants(payer.Models).Has(model):
		return refuseRoute(fault.Forbidden, "model_not_granted", "the model %s is not granted to this account", model)
	case payer.MonthlyCap != nil && route.Model.Price == nil:
		return refuseRoute(fault.Forbidden, "model_unpriced", "this account has a spend cap, so it cannot use %s, whose price is unknown", model)
	}
	return nil
}

func dollars(micro int64) string {
	const cent = 10_000
	if micro%cent == 0 {
		return fmt.Sprintf("$%.2f", float64(micro)/1e6)
	}
	return fmt.Sprintf("$%.6f", float64(micro)/1e6)
}

func nextMonth() string {
	now := time.Now().UTC()
	return time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, time.UTC).Format("2006-01-02 at 15:04 UTC")
}
