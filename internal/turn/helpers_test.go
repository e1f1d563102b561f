package turn_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

type args = map[string]any

var (
	yolo       = contract.NewConversation{Yolo: true}
	allFormats = []provider.API{provider.Anthropic, provider.OpenAIChat, provider.OpenAIResponses, provider.Google}
)

// tools is a plugin made of a test's own tools.
type tools []sdk.Tool

func (tools) Manifest() sdk.Manifest { return sdk.Manifest{Name: "test"} }

func (list tools) Register(host sdk.Host) error {
	for _, tool := range list {
		host.AddTool(tool)
	}
	return nil
}

type named struct {
	Name string `json:"name,omitempty"`
}

func tool(spec sdk.Spec, run func(ctx context.Context, name string) (sdk.Result, error)) sdk.Tool {
	spec.Description = "A tool of the test."
	return sdk.NewTool(spec, func(ctx context.Context, _ sdk.Call, in named) (sdk.Result, error) { return run(ctx, in.Name) })
}

// start runs a daemon whose model, in Anthropic's format, follows a script.
func start(t *testing.T, script scripted.Script, own ...sdk.Tool) (*instance.Instance, *scripted.Server) {
	t.Helper()
	i := instance.New(t).StartInProcess(tools(own))
	return i, i.UseModel(provider.Anthropic, script)
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// outline is each message as "role: text".
func outline(messages []contract.Message) []string {
	var lines []string
	for _, m := range messages {
		lines = append(lines, m.Role+": "+m.Text)
	}
	return lines
}

func results(messages []contract.Message) []contract.Message {
	var found []contract.Message
	for _, m := range messages {
		if m.Role == "tool" {
			found = append(found, m)
		}
	}
	return found
}

func requireEachExtends(t *testing.T, requests []scripted.Request) {
	t.Helper()
	require.Greater(t, len(requests), 1)
	for n := 1; n < len(requests); n++ {
		require.NoError(t, scripted.Extends(requests[n-1], requests[n]), "request %d", n+1)
	}
}
