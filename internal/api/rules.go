package api

import (
	"context"
	"strconv"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/rules"
)

func (s *Server) ruleRoutes() {
	handle(s, route{id: "listRules", pattern: "GET /rules", summary: "List your permission rules, in order"}, s.listRules)
	handle(s, route{id: "addRule", pattern: "POST /rules", summary: "Add a permission rule after the others", status: created}, s.addRule)
	handle(s, route{id: "deleteRule", pattern: "DELETE /rules/{id}", summary: "Delete a permission rule"}, s.deleteRule)
}

func (s *Server) listRules(ctx context.Context, _ *none) (*body[contract.List[contract.Rule]], error) {
	list, err := s.Store.Rules.List(ctx, callerOf(ctx).AccountID)
	return all(mapped(list, viewRule), err)
}

func (s *Server) addRule(ctx context.Context, in *body[contract.Rule]) (*body[contract.Rule], error) {
	who, want := callerOf(ctx), in.Body
	if err := (access.Rule{Tool: want.Tool, Command: want.Command, Action: access.Action(want.Action)}).Validate(); err != nil {
		return nil, fault.New(fault.Invalid, "invalid_rule", "%v", err)
	}
	if want.ProjectID != "" {
		if _, err := s.Projects.Choose(ctx, who.AccountID, who.Admin, project.Place{ProjectID: want.ProjectID}); err != nil {
			return nil, err
		}
	}
	rule := rules.Rule{ProjectID: want.ProjectID, Tool: want.Tool, Command: want.Command, Action: want.Action}
	// The command stays out of the log, which administrators read: it may hold a secret.
	err := s.audited(ctx, "rule.add", who.Username, audit.Detail{"tool": rule.Tool, "action": rule.Action}, func(ctx context.Context) (err error) {
		rule, err = s.Store.Rules.Add(ctx, who.AccountID, rule)
		return err
	})
	return reply(viewRule(rule), err)
}

func (s *Server) deleteRule(ctx context.Context, in *byID) (*none, error) {
	id, err := strconv.ParseInt(in.ID, 10, 64)
	if err != nil {
		return nil, rules.ErrNotFound
	}
	who := callerOf(ctx)
	return nil, s.audited(ctx, "rule.delete", who.Username, audit.Detail{"rule": in.ID}, func(ctx context.Context) error {
		return s.Store.Rules.Delete(ctx, who.AccountID, id)
	})
}

func viewRule(r rules.Rule) contract.Rule {
	return contract.Rule{ID: strconv.FormatInt(r.ID, 10), ProjectID: r.ProjectID, Tool: r.Tool, Command: r.Command, Action: r.Action}
}
