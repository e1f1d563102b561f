package capability

import (
	"context"

	"github.com/elowend/elowen/internal/alert"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/alerts"
	"github.com/elowend/elowen/plugins/sdk"
)

type alerter struct{ plugin }

func (h holder) Alerts() (sdk.Alerts, error) {
	return give[sdk.Alerts](h, sdk.CanAlert, alerter{h.plugin})
}

func (a alerter) service() alert.Service { return alert.Service{Store: a.Store, Events: a.Events} }

func (a alerter) Raise(ctx context.Context, report sdk.Alert) error {
	content := alerts.Content{
		AccountID: pluginhost.AccountID(report.AccountID), ProjectID: report.ProjectID, Severity: report.Severity,
		Message: report.Message, Link: report.Link, Reporting: report.Reporting, Category: report.Category,
	}
	// An id that names nobody must not turn it into an alert for administrators.
	if report.AccountID != "" {
		if _, err := a.Store.Accounts.Get(ctx, content.AccountID); err != nil {
			return pluginhost.Public(err)
		}
	}
	return pluginhost.Public(a.service().Raise(ctx, alert.PluginSource(a.name), report.Key, content, report.Hold))
}

func (a alerter) Clear(ctx context.Context, key string) error {
	return a.service().Clear(ctx, alert.PluginSource(a.name), key)
}
