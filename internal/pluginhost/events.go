package pluginhost

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/plugins/sdk"
)

func (h *host) Publish(accountID, name string) error {
	if !validName(name, pluginNameRunes) || name == "retry-policy" || name == "computer-connection" {
		return fmt.Errorf("an event cannot be named %q: that is the host's own, or not lower-case letters, digits and hyphens", name)
	}
	h.services.Events.Publish(events.Account(AccountID(accountID)), events.PluginSignal{Plugin: h.manifest.Name, Name: name})
	return nil
}

// follow hands on a topic's events until visit declines or ctx ends. It begins with
// nil, once it listens.
func (h *host) follow(ctx context.Context, topic events.Topic, visit func(events.Event) bool) error {
	if !h.InDaemon() {
		return sdk.ErrDaemonOnly
	}
	subscription := h.services.Hub.Subscribe(topic)
	defer subscription.Close()
	for batch := []events.Event{nil}; ; {
		for _, event := range batch {
			if !visit(event) {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-subscription.Ready():
		}
		var err error
		if batch, err = subscription.Take(); err != nil {
			return err
		}
	}
}

func (h *host) Events(ctx context.Context, accountID string) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		err := h.follow(ctx, events.Account(AccountID(accountID)), func(event events.Event) bool {
			switch e := event.(type) {
			case nil:
				return yield(sdk.Event{Name: "open"}, nil)
			case events.Changed:
				return yield(sdk.Event{Name: "conversation", ID: e.ConversationID}, nil)
			case events.ProjectChanged:
				return yield(sdk.Event{Name: "project", ID: e.ID}, nil)
			case events.UsageChanged:
				return yield(sdk.Event{Name: "usage"}, nil)
			case events.PluginSignal:
				return yield(sdk.Event{Plugin: e.Plugin, Name: e.Name}, nil)
			}
			return true
		})
		if err != nil {
			yield(sdk.Event{}, err)
		}
	}
}

func (h *host) RetryPolicy() (sdk.RetryPolicy, error) {
	current := h.services.Instance.Current()
	if current.Problem != nil {
		return sdk.RetryPolicy{}, current.Problem
	}
	p, millis := current.Retry, func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
	return sdk.RetryPolicy{
		Revision: p.Revision, MaxAttempts: p.MaxAttempts, BaseDelay: millis(p.BaseDelayMs), MaxDelay: millis(p.MaxDelayMs), Budget: millis(p.BudgetMs),
	}, nil
}

func (h *host) RetryPolicies(ctx context.Context) iter.Seq2[sdk.RetryPolicy, error] {
	return func(yield func(sdk.RetryPolicy, error) bool) {
		var seen int64
		err := h.follow(ctx, events.Instance, func(events.Event) bool {
			policy, err := h.RetryPolicy()
			if err == nil && policy.Revision <= seen {
				return true
			}
			seen = max(seen, policy.Revision)
			return yield(policy, err)
		})
		if err != nil {
			yield(sdk.RetryPolicy{}, err)
		}
	}
}
