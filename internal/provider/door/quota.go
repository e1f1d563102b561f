package door

import (
	"context"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/provider"
)

const (
	quotaEvery   = 5 * time.Minute
	quotaTimeout = 10 * time.Second
)

// QuotaSnapshot is what a provider last said about one account.
type QuotaSnapshot struct {
	Quotas []provider.Quota
	// At is when it said so.
	At time.Time
	// Problem is why the latest poll failed, if it did. Quotas are then older.
	Problem error
}

// Quota returns an account's last snapshot. It never asks the provider.
func (d *Door) Quota(accountID string) (QuotaSnapshot, bool) {
	if snapshots := d.quotas.Load(); snapshots != nil {
		snapshot, found := (*snapshots)[accountID]
		return snapshot, found
	}
	return QuotaSnapshot{}, false
}

// WatchQuotas polls on the instance's one schedule, until ctx ends.
func (d *Door) WatchQuotas(ctx context.Context) {
	ticker := time.NewTicker(quotaEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			d.PollQuotas(ctx)
		}
	}
}

// PollQuotas asks about each usable account of the providers that report quota.
func (d *Door) PollQuotas(ctx context.Context) {
	dir, err := d.directory(ctx)
	if err != nil {
		return // the next poll tries again
	}
	snapshots := map[string]QuotaSnapshot{}
	for _, s := range dir.services {
		for _, account := range s.usableAccounts() {
			bounded, cancel := context.WithTimeout(ctx, quotaTimeout)
			quotas, err := s.client.Quotas(bounded, strings.ToLower(s.Name), account.key)
			cancel()
			if err != nil {
				last, _ := d.Quota(account.ID)
				last.Problem = err
				snapshots[account.ID] = last
			} else if quotas != nil {
				snapshots[account.ID] = QuotaSnapshot{Quotas: quotas, At: time.Now()}
			}
		}
	}
	d.quotas.Store(&snapshots)
}
