package capability

import (
	"context"
	"errors"
	"fmt"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/plugins/sdk"
)

// pluginSurface is the origin under which plugins' own spend is billed.
const pluginSurface = "plugin"

// maxCost is a million dollars, which keeps a slip from overflowing the ledgers.
const maxCost = 1e12

type outsideUsage struct{ plugin }

func (h holder) Usage() (sdk.Usage, error) {
	return give[sdk.Usage](h, sdk.CanRecordUsage, outsideUsage{h.plugin})
}

func (u outsideUsage) Record(ctx context.Context, accountID, key, service string, cost int64) error {
	if err := errors.Join(checkName("key", key), checkName("service", service)); err != nil {
		return err
	} else if cost < 0 || cost > maxCost {
		return fmt.Errorf("a cost is 0 to %d micro-dollars, not %d", int64(maxCost), cost)
	}
	account, err := u.granted(ctx, accountID)
	if err != nil {
		return err
	}
	source := "plugin:" + u.name
	err = u.Store.Usage.Record(ctx, usage.Receipt{
		ID: fmt.Sprintf("%s/%d/%s", source, account.ID, key), Origin: usage.Origin{AccountID: account.ID, Surface: pluginSurface},
		Purpose: "outside", Provider: source, ProviderAccount: source, Model: service, Usage: journal.Usage{Cost: &cost},
	})
	if err == nil {
		u.Store.DB.AfterCommit(ctx, func() { u.Events.Publish(events.Account(account.ID), events.UsageChanged{}) })
	}
	return err
}

func checkName(what, name string) error {
	const maxBytes = 200
	if name == "" || len(name) > maxBytes || journal.Printable(name) != name {
		return fmt.Errorf("the %s is not 1 to %d bytes of text, without NUL", what, maxBytes)
	}
	return nil
}
