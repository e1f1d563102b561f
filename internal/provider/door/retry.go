package door

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/settings"
)

// restAfterFailure is how long a route that failed goes to the back, so that
// each step of a turn does not spend the whole budget on it again.
const restAfterFailure = time.Minute

// route is a model with one of its provider's accounts.
type route struct {
	*Target
	account *account
}

// routes lists the ways to a reply, in the order in which to try them.
func (d *Door) routes(ctx context.Context, model string, fallbacks []string) ([]route, error) {
	dir, err := d.directory(ctx)
	if err != nil {
		return nil, err
	}
	primary, err := dir.resolve(model)
	if err != nil {
		return nil, err
	}
	targets := []*Target{primary}
	for _, name := range fallbacks {
		if target, err := dir.resolve(name); err == nil && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	routes := routesTo(targets...)
	if len(routes) == 0 {
		return nil, primary.service.whyUnusable()
	}
	return routes, nil
}

func routesTo(targets ...*Target) []route {
	var fresh, resting []route
	for _, target := range targets {
		for _, account := range target.service.usableAccounts() {
			if r := (route{target, account}); r.resting() {
				resting = append(resting, r)
			} else {
				fresh = append(fresh, r)
			}
		}
	}
	return append(fresh, resting...)
}

func (r route) rest() { r.account.restsUntil.Store(r.Model.ID, time.Now().Add(restAfterFailure)) }

func (r route) resting() bool {
	value, _ := r.account.restsUntil.Load(r.Model.ID)
	until, found := value.(time.Time)
	return found && time.Now().Before(until)
}

// explain names the model in a provider's error, and gives it a code.
func (r route) explain(err error) error {
	failure, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return err
	}
	return &Error{
		Cause: failure,
		fault: fault.New(fault.Upstream, "provider_"+string(failure.Kind), "%s: %s", r.Model.Ref(), failure.Message),
	}
}

// Error is a provider's failure after every retry. It is also a [fault.Error].
type Error struct {
	Cause *provider.Error
	fault *fault.Error
}

func (e *Error) Error() string { return e.fault.Message }

// Unwrap returns the fault.
func (e *Error) Unwrap() error { return e.fault }

// retry tries one route until it answers or the policy gives up on it.
func (d *Door) retry(ctx context.Context, route route, request Request, policy settings.RetryPolicy) (*journal.Reply, error) {
	budget := time.Duration(policy.BudgetMs) * time.Millisecond
	for tries := 1; ; tries++ {
		reply, err := d.attempt(ctx, route, request)
		failure, ok := errors.AsType[*provider.Error](err)
		if !ok || !failure.Retryable() || tries >= policy.MaxAttempts {
			return reply, err
		}
		wait := backoff(policy, tries)
		if failure.RetryAfter != nil {
			wait = *failure.RetryAfter
		}
		if budget -= wait; budget < 0 {
			return reply, err
		}
		if request.OnRetry != nil {
			request.OnRetry(route.Model.Ref(), fmt.Errorf("attempt %d of %d: %w", tries, policy.MaxAttempts, err), wait)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// backoff doubles with each try. Half of it is random, so that conversations
// which failed together do not come back together.
func backoff(policy settings.RetryPolicy, tries int) time.Duration {
	const mostDoublings = 30
	ceiling := time.Duration(min(policy.BaseDelayMs<<min(tries-1, mostDoublings), policy.MaxDelayMs)) * time.Millisecond
	return ceiling/2 + rand.N(ceiling/2+1)
}
