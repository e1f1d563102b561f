package pluginhost_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/plugins/sdk"
)

type plugin struct {
	name     string
	register func(sdk.Host) error
}

func (p plugin) Manifest() sdk.Manifest       { return sdk.Manifest{Name: p.name} }
func (p plugin) Register(host sdk.Host) error { return p.register(host) }

func offering(name string, then func() error, tools ...string) plugin {
	return plugin{name, func(host sdk.Host) error {
		host.AddSystemPrompt(name)
		for _, tool := range tools {
			host.AddTool(sdk.NewTool(sdk.Spec{Name: tool, Description: "A tool."}, func(context.Context, sdk.Call, struct{}) (sdk.Result, error) {
				return sdk.Result{}, nil
			}))
		}
		return then()
	}}
}

func everyPlugin(string) bool { return true }

func load(plugins ...sdk.Plugin) *pluginhost.Registry {
	registry := pluginhost.Load(plugins, pluginhost.Services{Logger: slog.New(slog.DiscardHandler)})
	if err := registry.Apply(context.Background()); err != nil {
		panic(err)
	}
	return registry
}

func TestAPluginThatFailsIsSetAsideWhole(t *testing.T) {
	fine := func() error { return nil }
	for cause, bad := range map[string]plugin{
		"refused":     offering("bad", func() error { return errors.New("refused") }, "Other"),
		"panic: boom": offering("bad", func() error { panic("boom") }, "Other"),
		"is taken":    offering("bad", fine, "Other", "First"),
		"has space":   offering("bad", fine, "Other", "has space"),
		"two plugins": offering("first", fine, "Other"),
		"lower-case":  offering("Bad", fine, "Other"),
	} {
		registry := load(offering("first", fine, "First"), bad, offering("last", fine, "Last"))
		require.ErrorContains(t, registry.Plugins()[1].Err, cause)
		assert.Equal(t, []string{"first", "last"}, registry.SystemPrompts(everyPlugin))
		assert.Len(t, registry.Tools(), 2)
		assert.Nil(t, registry.Tool("Other"))
	}
}

func TestATurnContextThatPanicsIsLeftOut(t *testing.T) {
	registry := load(plugin{"context", func(host sdk.Host) error {
		host.AddTurnContext(sdk.BeforeUserText, func(context.Context, sdk.Turn) string { panic("boom") })
		host.AddTurnContext(sdk.BeforeUserText, func(context.Context, sdk.Turn) string { return "before" })
		host.AddTurnContext(sdk.AfterUserText, func(context.Context, sdk.Turn) string { return "after" })
		return nil
	}})
	assert.Equal(t, []string{"before"}, registry.TurnContext(t.Context(), sdk.Turn{}, sdk.BeforeUserText, everyPlugin))
	assert.Empty(t, registry.TurnContext(t.Context(), sdk.Turn{}, sdk.BeforeUserText, func(string) bool { return false }))
}
