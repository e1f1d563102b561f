// Package tooltest runs a plugin's tools in a temporary project, on the real
// executor and process registry.
package tooltest

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/process"
	"github.com/elowend/elowen/plugins/sdk"
)

// Args are a tool's arguments.
type Args = map[string]any

// Host is an [sdk.Host] with one conversation. A test may change its fields
// between calls.
type Host struct {
	// Host is nil: a plugin that needs more than is defined here needs a whole instance.
	sdk.Host
	Turn        sdk.Turn
	Scope       executor.Scope
	InlineLimit int
	// Remembered holds what results have asked to remember.
	Remembered map[string]string
	Progress   func(text string)
	Ask        func(questions []sdk.Question) ([]sdk.Answer, error)
	// Zone is the timezone setting, and ZoneError the failure to read it.
	Zone      string
	ZoneError error
	Log       *slog.Logger

	Store    *Store
	Registry *process.Registry
	// Specs are those of the added tools, in order.
	Specs []sdk.Spec

	t        testing.TB
	tools    map[string]sdk.Tool
	contexts map[sdk.Placement][]sdk.TurnContext
}

// New registers plugins, and ends their processes when the test does.
func New(t testing.TB, plugins ...sdk.Plugin) *Host {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	project, home := filepath.Join(base, "project"), filepath.Join(base, "home")
	require.NoError(t, os.Mkdir(project, 0o755))
	h := &Host{
		Turn: sdk.Turn{ConversationID: "c1", WorkDir: project, Surface: sdk.SurfaceOwn},
		Scope: executor.Scope{
			WorkDir: project, Roots: []string{project}, Denied: []string{home}, OutputDir: filepath.Join(home, "output"),
		},
		InlineLimit: 60_000,
		Remembered:  map[string]string{},
		Progress:    func(string) {},
		Ask:         func([]sdk.Question) ([]sdk.Answer, error) { return nil, sdk.ErrUnattended },
		Log:         slog.New(slog.DiscardHandler),
		Store:       NewStore(),
		t:           t,
		tools:       map[string]sdk.Tool{},
		contexts:    map[sdk.Placement][]sdk.TurnContext{},
	}
	h.Registry = process.NewRegistry(process.Config{Store: h.Store})
	t.Cleanup(func() { h.Registry.Close(context.Background()) })
	for _, plugin := range plugins {
		require.NoError(t, plugin.Register(h))
	}
	return h
}

// AddTool implements [sdk.Host].
func (h *Host) AddTool(tool sdk.Tool) {
	spec, err := tool.Spec()
	require.NoError(h.t, err)
	h.tools[spec.Name], h.Specs = tool, append(h.Specs, spec)
}

// AddSystemPrompt implements [sdk.Host]. There is no model to read it.
func (h *Host) AddSystemPrompt(string) {}

// AddTurnContext implements [sdk.Host].
func (h *Host) AddTurnContext(where sdk.Placement, text sdk.TurnContext) {
	h.contexts[where] = append(h.contexts[where], text)
}

// Timezone implements [sdk.Host].
func (h *Host) Timezone(context.Context) (string, error) { return h.Zone, h.ZoneError }

// Settings leaves every setting at its zero value.
func (h *Host) Settings(context.Context, any) error { return nil }

// AccountSettings leaves every setting at its zero value.
func (h *Host) AccountSettings(context.Context, string, any) error { return nil }

// Logger implements [sdk.Host].
func (h *Host) Logger() *slog.Logger { return h.Log }

// TurnContext returns the texts that go on one side of the user's.
func (h *Host) TurnContext(where sdk.Placement) []string {
	var texts []string
	for _, source := range h.contexts[where] {
		if text := source(h.t.Context(), h.Turn); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (h *Host) bind(name string, args Args) (sdk.Invocation, error) {
	require.Contains(h.t, h.tools, name)
	arguments, err := json.Marshal(args)
	require.NoError(h.t, err)
	return h.tools[name].Bind(arguments)
}

// Intent returns what the gate would be asked.
func (h *Host) Intent(name string, args Args) sdk.Intent {
	h.t.Helper()
	invocation, err := h.bind(name, args)
	require.NoError(h.t, err)
	return invocation.Intent(h.Call())
}

// Run calls a tool. As in a turn, an error becomes an error result.
func (h *Host) Run(ctx context.Context, name string, args Args) sdk.Result {
	var result sdk.Result
	invocation, err := h.bind(name, args)
	if err == nil {
		result, err = invocation.Run(ctx, h.Call())
	}
	if err != nil {
		return sdk.Result{Text: err.Error(), IsError: true}
	}
	maps.Copy(h.Remembered, result.Remember)
	return result
}

// Succeed returns the text of a call that must succeed.
func (h *Host) Succeed(name string, args Args) string {
	h.t.Helper()
	result := h.Run(h.t.Context(), name, args)
	require.False(h.t, result.IsError, "%s failed: %s", name, result.Text)
	return result.Text
}

// Fail returns the text of a call that must fail.
func (h *Host) Fail(name string, args Args) string {
	h.t.Helper()
	result := h.Run(h.t.Context(), name, args)
	require.True(h.t, result.IsError, "%s succeeded: %.500s", name, result.Text)
	return result.Text
}

// Path returns the absolute path of a name in the project.
func (h *Host) Path(name string) string { return filepath.Join(h.Turn.WorkDir, name) }

// WriteFile puts a file into the project, as someone other than the model would.
func (h *Host) WriteFile(name, content string) {
	h.t.Helper()
	require.NoError(h.t, os.MkdirAll(filepath.Dir(h.Path(name)), 0o755))
	require.NoError(h.t, os.WriteFile(h.Path(name), []byte(content), 0o644))
}

// ReadFile returns the bytes of a file in the project.
func (h *Host) ReadFile(name string) string {
	h.t.Helper()
	data, err := os.ReadFile(h.Path(name))
	require.NoError(h.t, err)
	return string(data)
}
