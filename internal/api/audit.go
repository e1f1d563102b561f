package api

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/audit"
)

func (s *Server) auditRoutes() {
	handle(s, adminRoute("listAudit", "GET /audit", "List security changes, newest first", 0), s.listAudit)
}

func (s *Server) listAudit(ctx context.Context, in *page) (*body[contract.List[contract.AuditRecord]], error) {
	before, err := in.position()
	if err != nil {
		return nil, err
	}
	records, err := s.Store.Audit.List(ctx, before, in.Limit+1)
	return reply(paged(mapped(records, viewAudit), in.Limit, func(r contract.AuditRecord) string { return r.ID }), err)
}

// audited makes a change and its record in one transaction.
func (s *Server) audited(ctx context.Context, action, subject string, detail audit.Detail, change func(context.Context) error) error {
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := change(ctx); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, action, subject, detail)
	})
}

func viewAudit(r audit.Record) contract.AuditRecord {
	view := contract.AuditRecord{
		ID: strconv.FormatInt(r.ID, 10), At: r.At.UTC(), Actor: r.Actor.Name, Address: r.Actor.Address, Action: r.Action, Subject: r.Subject,
	}
	if r.Actor.AccountID != 0 {
		view.ActorID = strconv.FormatInt(r.Actor.AccountID, 10)
	}
	_ = json.Unmarshal(r.Detail, &view.Detail) // it was written as an object
	return view
}
