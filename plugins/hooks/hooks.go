// Package hooks is the plugin that runs an administrator's shell commands around
// tool calls and turns, and makes slash commands of Markdown files.
package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/elowend/elowen/plugins/sdk"
)

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "hooks", Version: "1.0.0", Label: "Hooks", Description: "Run shell commands around calls and turns, and make slash commands of Markdown files.",
		Settings: []sdk.Setting{{
			Name: "hooks", Type: sdk.SettingText, Multiline: true, Label: "Hooks",
			Description: "A YAML list. Each has on (beforeCall, afterCall, beforeTurn or afterTurn) and run, and may have tools and seconds.",
			Check: func(value any) error {
				text, _ := value.(string)
				_, err := parse(text)
				return err
			},
		}},
	}
}

func (plugin) Register(host sdk.Host) error {
	h := &hooks{host: host}
	host.AddHooks(sdk.Hooks{Wants: h.wants, BeforeCall: h.beforeCall, AfterCall: h.afterCall, BeforeTurn: h.beforeTurn, AfterTurn: h.afterTurn})
	host.AddCommandSource(func(ctx context.Context, place sdk.Place) ([]sdk.SlashCommand, error) {
		return commandsIn(ctx, host, place)
	})
	return nil
}

type hooks struct {
	host   sdk.Host
	cached atomic.Pointer[configured]
}

type configured struct {
	revision int64
	list     []hook
}

// matching returns the hooks of an event and, for a call, of its tool.
func (h *hooks) matching(ctx context.Context, on event, tool string) ([]hook, error) {
	current := h.cached.Load()
	if revision := h.host.Revision(); current == nil || current.revision != revision {
		var settings struct{ Hooks string }
		err := h.host.Settings(ctx, &settings)
		if current = (&configured{revision: revision}); err == nil {
			current.list, err = parse(settings.Hooks)
		}
		if err != nil {
			return nil, fmt.Errorf("the hooks cannot be read: %w", err)
		}
		h.cached.Store(current)
	}
	return slices.DeleteFunc(slices.Clone(current.list), func(one hook) bool { return !one.matches(on, tool) }), nil
}

// wants also takes a call whose hooks cannot be read, so that it is refused.
func (h *hooks) wants(ctx context.Context, tool string) bool {
	before, err := h.matching(ctx, beforeCall, tool)
	after, _ := h.matching(ctx, afterCall, tool)
	return err != nil || len(before)+len(after) > 0
}

func (h *hooks) beforeCall(ctx context.Context, use sdk.ToolUse) error {
	_, err := h.runAll(ctx, beforeCall, callOccasion(use))
	return err
}

func (h *hooks) afterCall(ctx context.Context, use sdk.ToolUse, result *sdk.Result) error {
	if result.IsError || use.ReadOnly {
		return nil
	}
	printed, err := h.runAll(ctx, afterCall, callOccasion(use))
	result.AddNote(printed)
	return err
}

func (h *hooks) beforeTurn(ctx context.Context, place sdk.Place, text string) (string, error) {
	if place.Surface == sdk.SurfaceDelegated {
		return "", nil
	}
	return h.runAll(ctx, beforeTurn, occasion{Place: place, input: text})
}

func (h *hooks) afterTurn(ctx context.Context, place sdk.Place, end sdk.TurnEnd) error {
	if place.Surface == sdk.SurfaceDelegated {
		return nil
	}
	_, err := h.runAll(ctx, afterTurn, occasion{Place: place, input: end.Text, outcome: end.Outcome})
	return err
}

// runAll joins what the hooks print, and ends at the first that fails.
func (h *hooks) runAll(ctx context.Context, on event, o occasion) (string, error) {
	list, err := h.matching(ctx, on, o.tool)
	var printed []string
	for i := 0; i < len(list) && err == nil; i++ {
		var output sdk.Output
		output, err = list[i].run(ctx, o)
		if text := strings.TrimSpace(output.Text); err == nil && output.Exit.Code != 0 {
			err = errors.New(cmp.Or(text, fmt.Sprintf("it exited with code %d", output.Exit.Code)))
		} else if err == nil && text != "" {
			printed = append(printed, text)
		}
	}
	return strings.Join(printed, "\n"), err
}
