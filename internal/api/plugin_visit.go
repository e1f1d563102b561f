package api

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/pluginhost"
)

var (
	errPluginNotGranted = fault.New(fault.Forbidden, "plugin_not_granted", "your account is not granted this plugin")
	errAccessChanged    = fault.New(fault.Unauthenticated, "access_changed", "a login of this account has ended, or its standing has changed: connect again")
	errStopping         = fault.New(fault.Unavailable, "stopping", "the daemon is stopping")
	errClientLeft       = errors.New("the client has left")
)

// visit is one request to a plugin, for as long as its caller has access. The
// cause of its context says why it ended.
type visit struct {
	server      *Server
	who         auth.Identity
	route       pluginhost.Route
	revocations *events.Subscription

	ctx   context.Context
	end   context.CancelCauseFunc
	tasks sync.WaitGroup
}

func (s *Server) newVisit(ctx context.Context, who auth.Identity, route pluginhost.Route, revocations *events.Subscription) *visit {
	v := &visit{server: s, who: who, route: route, revocations: revocations}
	v.ctx, v.end = context.WithCancelCause(ctx)
	return v
}

func (v *visit) close() {
	v.end(nil)
	v.tasks.Wait()
	v.revocations.Close()
}

// fail ends the visit, and returns the first cause of that.
func (v *visit) fail(cause error) error {
	v.end(cause)
	return context.Cause(v.ctx)
}

// check asks the database whether the caller has access, as who the plugin
// takes them for.
func (v *visit) check() error {
	now, err := v.server.Auth.Recheck(v.ctx, v.who)
	switch {
	case err != nil:
		return err
	case !access.Grants(now.Plugins).Has(v.route.Plugin):
		return errPluginNotGranted
	case !v.server.Plugins.Running(v.route.Plugin):
		return pluginhost.ErrNotFound
	case now.Admin != v.who.Admin:
		return errAccessChanged
	}
	return context.Cause(v.ctx)
}

// watch ends the visit when access ends or the daemon stops. An outage of the
// database does not end it, but no frame passes during one.
func (v *visit) watch(heartbeat func()) {
	v.tasks.Go(func() {
		ticker := time.NewTicker(heartbeatEvery)
		defer ticker.Stop()
		for v.ctx.Err() == nil {
			select {
			case <-v.revocations.Ready():
				batch, err := v.revocations.Take()
				if v.route.Socket != nil && (err != nil || slices.Contains(batch, events.Event(events.Revoked{Login: true}))) {
					v.end(errAccessChanged)
				} else if err != nil {
					v.end(errClientLeft)
				}
			case <-ticker.C:
				heartbeat()
			case <-v.server.closing.Done():
				v.end(errStopping)
			case <-v.ctx.Done():
			}
			if v.ctx.Err() != nil {
				return
			} else if err := v.check(); fault.From(err) != nil {
				v.end(err)
			}
		}
	})
}

// run calls the plugin's handler, and ends the visit with its error or panic.
func (v *visit) run(handler func() error) {
	err := pluginhost.Protect(handler)
	v.end(err)
	if err != nil && fault.From(err) == nil && !errors.Is(err, errClientLeft) && !errors.Is(err, context.Canceled) && !errors.Is(err, db.ErrUnavailable) {
		v.server.Logger.Error("a plugin's route failed", "plugin", v.route.Plugin, "route", v.route.Path, "error", err)
	}
}
