// Package mcp is the bundled plugin that connects to Model Context Protocol servers.
//
// What a server offers is stored when it is added or refreshed. So no process
// starts a server to list its tools, and the first call starts it.
package mcp

import (
	"errors"
	"sync"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/pool"
)

const (
	idleTime = 10 * time.Minute
	// startPatience leaves npx and uvx the time to download.
	startPatience = 2 * time.Minute
	callPatience  = 10 * time.Minute
)

// New returns the plugin.
func New() sdk.Plugin { return definition{} }

type definition struct{}

// plugin is one registration.
type plugin struct {
	host    sdk.Host
	db      sdk.DB
	stores  sdk.Stores
	api     sdk.API
	targets sdk.Targets

	sessions pool.Pool[*session]
	logins   logins

	mu sync.Mutex
	// known are the servers as their tools were last listed.
	known []server
}

func (definition) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "mcp", Version: "1.0.0", Label: "MCP servers",
		Description:  "Tools, resources and prompts of Model Context Protocol servers.",
		Capabilities: []sdk.Capability{sdk.CanUseDB, sdk.CanReadStores, sdk.CanCallAPI, sdk.CanReachTargets},
		Migrations: []string{`
CREATE TABLE {schema}.servers (name text PRIMARY KEY, id text NOT NULL, document text NOT NULL);
-- Grants ignore case, so one server's would be another's.
CREATE UNIQUE INDEX ON {schema}.servers (lower(name))`},
	}
}

func (definition) Register(host sdk.Host) error {
	p := &plugin{host: host, sessions: pool.Pool[*session]{Idle: idleTime}}
	var errs [4]error
	p.db, errs[0] = host.DB()
	p.stores, errs[1] = host.Stores()
	p.api, errs[2] = host.API()
	p.targets, errs[3] = host.Targets()
	host.AddToolSource(p.tools)
	host.AddCommandSource(p.commands)
	host.AddService("servers", p.sessions.Serve)
	host.AddPage(sdk.Page{Title: "MCP servers"})
	p.addRoutes()
	return errors.Join(errs[:]...)
}
