package api

import (
	"context"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/runner"
)

const pingTimeout = 2 * time.Second

func (s *Server) instanceRoutes() {
	handle(s, route{id: "getHealth", pattern: "GET /health", summary: "Say whether the daemon can take work", audience: anyone, atRoot: true}, s.health)
	handle(s, route{id: "getOpenAPI", pattern: "GET /openapi.json", summary: "Describe this API"}, s.openAPI)
	handle(s, route{id: "listPlugins", pattern: "GET /plugins", summary: "List the plugins and tools that you are granted"}, s.listPlugins)
	handle(s, route{id: "listChecks", pattern: "GET /checks", summary: "Examine the instance", audience: administrators}, s.listChecks)
}

type healthReply struct {
	Status int
	Body   contract.Health
}

func (s *Server) health(ctx context.Context, _ *none) (*healthReply, error) {
	out := &healthReply{Status: http.StatusOK, Body: contract.Health{Status: "ok"}}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if s.Store.DB.Ping(ctx) != nil {
		out.Status, out.Body = http.StatusServiceUnavailable, contract.Health{Status: "unavailable", Reason: "the database is unavailable"}
	} else if who, err := s.authenticate(callerOf(ctx).request); err == nil && who.Admin {
		out.Body.Version, out.Body.PID, out.Body.StartedAt = s.Version, os.Getpid(), s.startedAt.UTC()
		out.Body.Database = s.Store.DB.Stats()
		out.Body.Runners = mapped(s.Runners.Runners(), func(r runner.Status) contract.Runner { return contract.Runner(r) })
		for _, problem := range []error{s.Vault.Problem(), s.Settings.Current().Problem} {
			if problem != nil {
				out.Body.Problems = append(out.Body.Problems, problem.Error())
			}
		}
	}
	return out, nil
}

func (s *Server) openAPI(context.Context, *none) (*body[any], error) {
	return reply[any](s.api.OpenAPI(), nil)
}

func (s *Server) listPlugins(ctx context.Context, _ *none) (*body[contract.List[contract.Plugin]], error) {
	account, err := s.account(ctx)
	// An administrator sees everything, in order to grant it.
	sees := func(grants access.Grants, name string) bool { return account.Admin || grants.Has(name) }
	visible := slices.DeleteFunc(s.Plugins.Plugins(), func(status pluginhost.Status) bool { return !sees(account.Plugins, status.Name) })
	return all(mapped(visible, func(status pluginhost.Status) contract.Plugin {
		view := contract.Plugin{Name: status.Name, Version: status.Version, Description: status.Description, Tools: []string{}, Problem: textOf(status.Err)}
		for _, tool := range s.Plugins.Tools() {
			if tool.Plugin == status.Name && status.Err == nil && sees(account.Tools, tool.Name) {
				view.Tools = append(view.Tools, tool.Name)
			}
		}
		return view
	}), err)
}
