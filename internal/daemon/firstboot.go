package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/people"
	"github.com/elowend/elowen/internal/provider/catalog"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/web"
)

// prepareInstance makes sure that the instance can be used at once: it has an
// administrator, a project, a token for the command line and, if the
// environment has a key, a provider.
func (d *daemon) prepareInstance(ctx context.Context) (home.Client, error) {
	if err := os.MkdirAll(d.Home.Workspace(), 0o700); err != nil {
		return home.Client{}, d.unwritable(err)
	}
	admin, err := d.store.Accounts.FirstAdmin(ctx)
	if errors.Is(err, accounts.ErrNotFound) {
		admin, err = d.createAdmin(ctx)
	}
	if err != nil {
		return home.Client{}, fmt.Errorf("set up the first account: %w", err)
	}
	if err := d.adoptKeys(ctx); err != nil {
		return home.Client{}, err
	}
	return d.writeClientFile(ctx, admin)
}

func (d *daemon) createAdmin(ctx context.Context) (admin accounts.Account, err error) {
	var setup string
	err = d.store.DB.Tx(ctx, func(ctx context.Context) error {
		first := people.NewAccount{Username: "admin", Admin: true, Grants: people.Grants{Tools: []string{"*"}}}
		if admin, err = d.parts.People.Create(ctx, first); err != nil {
			return err
		}
		if _, err = d.parts.Projects.CreateHost(ctx, admin.ID, "workspace", d.Home.Workspace()); err != nil {
			return err
		}
		setup, err = d.parts.Auth.Issue(ctx, admin.ID, tokens.Setup, "first boot")
		return err
	})
	if err == nil {
		d.say("Choose a password for %q with this link, which works once:\n  %s%s#%s",
			admin.Username, d.publicURL(), web.SetupPath, setup)
	}
	return admin, err
}

// writeClientFile keeps the token that the file has, for as long as that works.
func (d *daemon) writeClientFile(ctx context.Context, admin accounts.Account) (home.Client, error) {
	var client home.Client
	_ = home.ReadJSON(d.Home.ClientFile(), &client) // a missing or damaged file gets a new token
	_, err := d.parts.Auth.Authenticate(ctx, client.Token)
	if errors.Is(err, auth.ErrBadToken) {
		client.Token, err = d.parts.Auth.Issue(ctx, admin.ID, tokens.API, "client.json")
	}
	if err != nil {
		return client, err
	}
	client.URL = d.localURL()
	return client, home.WriteJSON(d.Home.ClientFile(), client)
}

func (d *daemon) adoptKeys(ctx context.Context) error {
	existing, err := d.parts.Door.List(ctx)
	if err != nil || len(existing) > 0 {
		return err
	}
	adopted := false
	for _, service := range catalog.Adoptable() {
		key := strings.TrimSpace(d.Getenv(service.KeyEnv))
		if key == "" {
			continue
		}
		if err := d.parts.Door.Add(ctx, door.Config{Name: service.Name, Key: key}, false); err != nil {
			d.say("Could not adopt %s: %v", service.KeyEnv, err)
			continue
		}
		adopted = true
		d.say("Adopted %s as the provider %q, with the model %s", service.KeyEnv, service.Name, service.DefaultModel)
	}
	if !adopted {
		d.say("No model provider is set up yet. Add one in the web app, or with `elowen provider add`.")
	}
	return nil
}
