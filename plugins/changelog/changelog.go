// Package changelog is the plugin that tells people what each release offers them.
package changelog

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"

	"github.com/elowend/elowen/plugins/sdk"
)

// embedded lists the releases, the newest first.
//
//go:embed releases.json
var embedded []byte

const (
	schema = `CREATE TABLE {schema}.readers (account_id text PRIMARY KEY, versions text[] NOT NULL)`
	icon   = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#000" stroke-width="2" stroke-linejoin="round">` +
		`<path d="M12 2.5l2.4 7.1 7.1 2.4-7.1 2.4-2.4 7.1-2.4-7.1L2.5 12l7.1-2.4z"/></svg>`
)

type release struct {
	Version  string    `json:"version"`
	Unread   bool      `json:"unread"`
	Features []feature `json:"features"`
}

type feature struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Plugin, if set, keeps it from those who may not use that, and Admin from
	// all but administrators.
	Plugin string `json:"plugin,omitempty"`
	Admin  bool   `json:"admin,omitempty"`
}

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "changelog", Version: "1.0.0", Label: "What's new", Description: "Tell people what each release offers them.", Icon: icon,
		Capabilities: []sdk.Capability{sdk.CanUseDB, sdk.CanReadStores}, Migrations: []string{schema},
	}
}

type changelog struct {
	sdk.Environment
	db     sdk.DB
	stores sdk.Stores
}

func (plugin) Register(host sdk.Host) error {
	db, noDB := host.DB()
	stores, noStores := host.Stores()
	c := changelog{host, db, stores}
	host.AddPage(sdk.Page{Badge: c.countUnread})
	host.AddRoute("GET /releases", sdk.JSONRoute(func(r sdk.Request, _ struct{}) (any, error) {
		releases, err := c.releasesFor(r.Context(), r.Caller.AccountID, true)
		return map[string]any{"items": releases, "next": nil}, err
	}))
	host.AddRoute("POST /read", sdk.JSONRoute(func(r sdk.Request, _ struct{}) (any, error) {
		return nil, c.markRead(r.Context(), r.Caller.AccountID)
	}))
	host.AddAccountCleanup(func(ctx context.Context, accountID string) error {
		_, err := db.Exec(ctx, `DELETE FROM {schema}.readers WHERE account_id = $1`, accountID)
		return err
	})
	return errors.Join(noDB, noStores)
}

// releasesFor returns those that offer an account something, with only that.
func (c changelog) releasesFor(ctx context.Context, accountID string, alsoRead bool) ([]release, error) {
	var all []release
	if err := json.Unmarshal(embedded, &all); err != nil {
		return nil, err
	}
	var read []string
	err := c.db.Get(ctx, `SELECT versions FROM {schema}.readers WHERE account_id = $1`, accountID).Scan(&read)
	if err != nil && !errors.Is(err, sdk.ErrNoRows) {
		return nil, err
	}
	shown := []release{}
	for _, r := range all {
		if r.Unread = !slices.Contains(read, r.Version); !r.Unread && !alsoRead {
			continue
		}
		if r.Features, err = c.offered(ctx, accountID, r.Features); err != nil {
			return nil, err
		} else if len(r.Features) > 0 {
			shown = append(shown, r)
		}
	}
	return shown, nil
}

func (c changelog) offered(ctx context.Context, accountID string, features []feature) (offered []feature, _ error) {
	reader, err := c.stores.Account(ctx, accountID)
	if err != nil {
		return nil, err
	}
	for _, f := range features {
		usable := reader.Operator || !f.Admin
		if usable && f.Plugin != "" {
			if usable, err = c.stores.MayUse(ctx, accountID, f.Plugin); err != nil {
				return nil, err
			}
		}
		if usable {
			offered = append(offered, f)
		}
	}
	return offered, nil
}

func (c changelog) countUnread(ctx context.Context, accountID string) (int, error) {
	unread, err := c.releasesFor(ctx, accountID, false)
	return len(unread), err
}

func (c changelog) markRead(ctx context.Context, accountID string) error {
	releases, err := c.releasesFor(ctx, accountID, true)
	if err != nil {
		return err
	}
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	if _, err := c.db.Exec(ctx, `INSERT INTO {schema}.readers VALUES ($1, $2) ON CONFLICT (account_id) DO UPDATE SET versions = $2`, accountID, versions); err != nil {
		return err
	}
	return c.Publish(accountID, "read")
}
