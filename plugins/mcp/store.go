package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/elowend/elowen/plugins/sdk"
)

// server is a stored one.
type server struct {
	// ID is new with each definition, so no process, secret or login of an earlier one serves it.
	ID string `json:"id"`
	Definition
	ProjectID string `json:"projectId,omitempty"`
	// SecretNames are those of its variables or headers.
	SecretNames []string `json:"secretNames,omitempty"`
	OAuth       bool     `json:"oauth,omitempty"`
	Offer       offer    `json:"offer"`
}

func (s server) secretsKey() string { return "server/" + s.ID }
func (s server) loginKey() string   { return "login/" + s.ID }

func (p *plugin) load(ctx context.Context) (servers []server, err error) {
	err = p.db.Each(ctx, func(row sdk.Row) error {
		s, err := scanServer(row)
		servers = append(servers, s)
		return err
	}, `SELECT document FROM {schema}.servers ORDER BY name`)
	return servers, err
}

func scanServer(row sdk.Row) (s server, err error) {
	var document string
	if err = row.Scan(&document); err == nil {
		err = json.Unmarshal([]byte(document), &s)
	}
	return s, err
}

func notFound(name string) error {
	return sdk.Refuse(http.StatusNotFound, "mcp_server_not_found", "there is no MCP server named %q", name)
}

func nameTaken(name string) error {
	return sdk.Refuse(http.StatusConflict, "mcp_server_exists", "there is already an MCP server named %q: replace or remove it", name)
}

func (p *plugin) find(ctx context.Context, name string) (server, error) {
	s, err := scanServer(p.db.Get(ctx, `SELECT document FROM {schema}.servers WHERE name = $1`, plain(name)))
	if errors.Is(err, sdk.ErrNoRows) || err == nil && s.Name != name {
		return s, notFound(name)
	}
	return s, err
}

// insert stores a server with its secrets, in place of any that may be replaced.
func (p *plugin) insert(ctx context.Context, s server, secrets Secrets, replace bool) error {
	var old server
	err := p.db.Tx(ctx, func(ctx context.Context) (err error) {
		if replace {
			if old, err = p.erase(ctx, s.Name); err != nil && !errors.Is(err, sdk.ErrNoRows) {
				return err
			}
		}
		added, err := p.db.Exec(ctx, `INSERT INTO {schema}.servers VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, s.Name, s.ID, encode(s))
		if err != nil {
			return err
		} else if added == 0 {
			return nameTaken(s.Name)
		}
		return p.host.Secrets("").Set(ctx, s.secretsKey(), encode(secrets))
	})
	return p.announce(ctx, old, err)
}

// update changes nothing if the server has been replaced or removed meanwhile.
func (p *plugin) update(ctx context.Context, s server) error {
	_, err := p.db.Exec(ctx, `UPDATE {schema}.servers SET document = $2 WHERE id = $1`, s.ID, encode(s))
	return p.announce(ctx, server{}, err)
}

func (p *plugin) remove(ctx context.Context, name string) error {
	var old server
	err := p.db.Tx(ctx, func(ctx context.Context) (err error) {
		if _, err = p.find(ctx, name); err == nil {
			old, err = p.erase(ctx, name)
		}
		return err
	})
	return p.announce(ctx, old, err)
}

// erase needs a transaction. It takes the secrets and everyone's login too.
func (p *plugin) erase(ctx context.Context, name string) (server, error) {
	s, err := scanServer(p.db.Get(ctx, `DELETE FROM {schema}.servers WHERE name = $1 RETURNING document`, name))
	if err != nil {
		return s, err
	}
	accounts, err := p.stores.Accounts(ctx)
	for _, account := range accounts {
		err = errors.Join(err, p.host.Secrets(account.ID).Delete(ctx, s.loginKey()))
	}
	return s, errors.Join(err, p.host.Secrets("").Delete(ctx, s.secretsKey()))
}

// announce follows a write, unless that failed, and ends the processes of a server that is gone.
func (p *plugin) announce(ctx context.Context, gone server, failure error) error {
	if failure != nil {
		return failure
	}
	err := p.host.Changed(context.WithoutCancel(ctx))
	if gone.ID != "" {
		p.sessions.End(gone.ID)
	}
	return err
}

func (p *plugin) secretsOf(ctx context.Context, s server) (secrets Secrets, err error) {
	if err = readSecret(ctx, p.host.Secrets(""), s.secretsKey(), &secrets); err != nil {
		err = fmt.Errorf("read the secrets of the MCP server %s: %w", s.Name, err)
	}
	return secrets, err
}

func readSecret(ctx context.Context, bag sdk.Secrets, key string, into any) error {
	text, err := bag.Get(ctx, key)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// encode is for values that always encode.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
