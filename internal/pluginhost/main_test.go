package pluginhost_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestMain(m *testing.M) { instance.Main(m) }

type object = map[string]any

// described is a plugin of a manifest and a function. It keeps its host for the test.
type described struct {
	manifest sdk.Manifest
	register func(sdk.Host)
	sdk.Host
}

func (d *described) Manifest() sdk.Manifest { return d.manifest }

func (d *described) Register(host sdk.Host) error {
	if d.Host = host; d.register != nil {
		d.register(host)
	}
	return nil
}

func named(name string, register func(sdk.Host), capabilities ...sdk.Capability) *described {
	return &described{manifest: sdk.Manifest{Name: name, Capabilities: capabilities}, register: register}
}

func toolOf(name string, run func(context.Context, sdk.Call) (string, error)) sdk.Tool {
	return sdk.NewTool(sdk.Spec{Name: name, Description: "A tool.", InDaemon: true}, func(ctx context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
		text, err := run(ctx, call)
		return sdk.Result{Text: text}, err
	})
}

func saying(name, text string) sdk.Tool {
	return toolOf(name, func(context.Context, sdk.Call) (string, error) { return text, nil })
}

func running(t *testing.T, plugins ...sdk.Plugin) *instance.Instance {
	t.Helper()
	i := instance.New(t).StartInProcess(plugins...)
	i.UseModel(provider.Anthropic, scripted.Always(scripted.Text("ok")))
	return i
}

func received[T any](t *testing.T, ctx context.Context, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-ctx.Done():
		require.FailNow(t, "nothing came")
	}
	return value
}
