package pluginhost_test

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestSecretsAreEachPluginsAndEachAccountsOwn(t *testing.T) {
	t.Parallel()
	one, other := named("one", nil), named("other", nil)
	ctx := running(t, one, other).Context
	require.NoError(t, one.Secrets("1").Set(ctx, "token", "a\x00b"))
	value, err := one.Secrets("1").Get(ctx, "token")
	require.NoError(t, err)
	assert.Equal(t, "a\x00b", value)
	for _, foreign := range []sdk.Secrets{one.Secrets(""), other.Secrets("1")} {
		_, err := foreign.Get(ctx, "token")
		require.ErrorIs(t, err, sdk.ErrNoSecret)
	}
	require.ErrorIs(t, one.Secrets("nobody").Set(ctx, "token", "x"), sdk.ErrNotFound)
	require.NoError(t, one.Secrets("1").Delete(ctx, "token"))
	require.NoError(t, one.Secrets("1").Lock(ctx, "token", func(context.Context) error { return nil }))
	has, err := one.Secrets("1").Has(ctx, "token")
	require.NoError(t, err)
	assert.False(t, has, "a lock creates nothing")

	var made atomic.Int32
	var askers sync.WaitGroup
	for range 8 {
		askers.Go(func() {
			value, err := one.Secrets("").GetOrCreate(ctx, "key", func(context.Context) (string, error) {
				made.Add(1)
				return "made", nil
			})
			assert.NoError(t, err)
			assert.Equal(t, "made", value)
		})
	}
	askers.Wait()
	assert.EqualValues(t, 1, made.Load())
}

func TestWhatEveryPluginHas(t *testing.T) {
	t.Parallel()
	caller := named("caller", nil)
	i := running(t, caller, named("callee", func(h sdk.Host) {
		h.AddSkill(sdk.Skill{Name: "knots", Description: "Tying.", Body: "Left over right."})
		h.AddControl("greet", func(_ context.Context, from string, in json.RawMessage) (any, error) { return from + string(in), nil })
	}))
	ctx, c := i.Context, i.Converse(contract.NewConversation{})
	ada := i.AddUser(contract.NewUser{Username: "ada", Plugins: []string{"caller"}})

	var greeting string
	require.NoError(t, caller.Control(ctx, "callee", "greet", 7, &greeting))
	assert.Equal(t, "caller7", greeting)
	require.ErrorIs(t, caller.Control(ctx, "callee", "absent", nil, nil), sdk.ErrNotFound)
	for account, want := range map[string]bool{"1": true, ada.ID: false} {
		skills, err := caller.Skills(ctx, account)
		require.NoError(t, err)
		assert.Equal(t, want, len(skills) > 0 && skills[len(skills)-1].Name == "knots")
	}
	model, err := caller.ResolveModel(ctx, "1", "")
	require.NoError(t, err)
	assert.Equal(t, []any{"anthropic/scripted-1", i.Client.URL, true}, []any{model, caller.PublicURL(), caller.InDaemon()})
	assert.Contains(t, caller.ToolNames(), "Read")

	require.ErrorIs(t, caller.ShowCard(ctx, ada.ID, c.ID, "k", &sdk.Card{Title: "Not hers"}), sdk.ErrNotFound)
	require.NoError(t, caller.ShowCard(ctx, "1", c.ID, "k", &sdk.Card{Title: "From a route"}))
	assert.Equal(t, "From a route", c.Await("idle").Cards[0].Title)

	nextEvent, stop := iter.Pull2(caller.Events(ctx, "1"))
	defer stop()
	event, _, _ := nextEvent()
	require.Equal(t, "open", event.Name)
	require.Error(t, caller.Publish("1", "retry-policy"))
	require.NoError(t, caller.Publish("1", "changed"))
	event, _, _ = nextEvent()
	assert.Equal(t, sdk.Event{Plugin: "caller", Name: "changed"}, event)

	nextPolicy, stop := iter.Pull2(caller.RetryPolicies(ctx))
	defer stop()
	first, _, _ := nextPolicy()
	i.Set(object{"maxSteps": 9})
	i.Set(object{"retry": object{"maxAttempts": 2}})
	second, _, _ := nextPolicy()
	assert.Equal(t, [2]int{6, 2}, [2]int{first.MaxAttempts, second.MaxAttempts})
	assert.Greater(t, second.Revision, first.Revision)

	dir, err := caller.DataDir()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kept"), nil, 0o600))
	assert.Equal(t, "plugin_enabled", i.Refused(http.MethodDelete, "/settings/plugins/caller", nil).Code)
	i.Call(http.MethodPut, "/settings/plugins/caller/state", object{"enabled": false}, nil)
	i.Call(http.MethodDelete, "/settings/plugins/caller", nil, nil)
	assert.NoDirExists(t, dir)
	assert.Empty(t, c.Await("idle").Cards)
}
