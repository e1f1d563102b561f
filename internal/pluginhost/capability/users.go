package capability

import (
	"cmp"
	"context"
	"errors"

	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/plugins/sdk"
)

type users struct{ plugin }

func (h holder) Users() (sdk.Users, error) {
	return give[sdk.Users](h, sdk.CanLinkUsers, users{h.plugin})
}

func (u users) LookUp(ctx context.Context, externalID string) (sdk.Account, error) {
	if err := checkName("external id", externalID); err != nil {
		return sdk.Account{}, err
	}
	id, err := u.Store.PluginData.Linked(ctx, u.name, externalID)
	if err != nil {
		return sdk.Account{}, pluginhost.Public(err)
	}
	return stores(u).Account(ctx, idOf(id))
}

func (u users) Link(ctx context.Context, externalID, accountID string) error {
	if err := checkName("external id", externalID); err != nil {
		return err
	}
	return u.Store.DB.Tx(ctx, func(ctx context.Context) error {
		account, err := u.granted(ctx, accountID)
		if err != nil {
			return err
		}
		return u.link(ctx, externalID, account.ID, account.Username)
	})
}

func (u users) link(ctx context.Context, externalID string, accountID int64, username string) error {
	if err := u.Store.PluginData.Link(ctx, u.name, externalID, accountID); err != nil {
		return err
	}
	return u.Store.Audit.Record(ctx, "plugin.link", username, audit.Detail{"plugin": u.name, "externalId": externalID})
}

func (u users) Provision(ctx context.Context, externalID, username string) (sdk.Account, error) {
	if account, err := u.LookUp(ctx, externalID); !errors.Is(err, sdk.ErrNotFound) {
		return account, err
	}
	if err := u.requireDaemon(); err != nil {
		return sdk.Account{}, err
	}
	failure := u.Store.DB.Tx(ctx, func(ctx context.Context) error {
		account, err := u.People.Create(ctx, people.NewAccount{Username: username, PersonalProject: true})
		if err != nil {
			return err
		}
		return u.link(ctx, externalID, account.ID, account.Username)
	})
	account, err := u.LookUp(ctx, externalID) // which also finds one that another caller made first
	if err != nil {
		return account, cmp.Or(failure, err)
	}
	return account, nil
}
