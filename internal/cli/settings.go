package cli

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
)

// settingsRevision is one revision of the instance's settings.
type settingsRevision struct {
	Revision int64           `json:"revision"`
	Values   contract.Object `json:"values"`
	Problem  string          `json:"problem"`
}

// setting is one value. A member of a group is named like retry.maxAttempts.
type setting struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

func (a *app) settingsCommand() *cobra.Command {
	list := listing[setting]{
		usage: "list", summary: "List the settings", heading: []string{"NAME", "VALUE"},
		row: func(s setting) []string { return []string{s.Name, string(s.Value)} },
		fetch: func(ctx context.Context, _ []string) ([]setting, error) {
			var current settingsRevision
			err := a.call(ctx, http.MethodGet, "/settings", nil, &current)
			if current.Problem != "" {
				a.log.styledf(yellow, "%s", current.Problem)
			}
			return flatten("", current.Values), err
		},
	}
	set := leaf("set NAME [VALUE]", "Change a setting", func(ctx context.Context, args []string) error {
		if len(args) < 2 { // but it may be empty
			return usagef("VALUE is missing")
		}
		return a.changeSetting(ctx, args[0], &args[1], "Set "+args[0])
	})
	set.Use = "set NAME VALUE"
	set.Example = "  elowen settings set retry.maxAttempts 3\n  elowen settings set fallbackModels openai/gpt-6.1-sol,ollama/qwen3"
	reset := leaf("reset [NAME]", "Restore the default of one setting, or of all", func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return a.changeSetting(ctx, args[0], nil, "Reset "+args[0])
		}
		var current settingsRevision
		if err := a.call(ctx, http.MethodGet, "/settings", nil, &current); err != nil {
			return err
		}
		return a.change(ctx, http.MethodPost, "/settings/reset", contract.Revision{Revision: current.Revision}, "Reset all settings")
	})
	return group("settings", "Show and change the instance's settings", list.command(a), set, reset)
}

func flatten(prefix string, values contract.Object) (settings []setting) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var members contract.Object
		if json.Unmarshal(values[name], &members) == nil && members != nil {
			settings = append(settings, flatten(prefix+name+".", members)...)
		} else if name != "revision" { // the daemon's own count
			settings = append(settings, setting{prefix + name, values[name]})
		}
	}
	return settings
}

// changeSetting sets a value, or for nil restores the default.
func (a *app) changeSetting(ctx context.Context, name string, text *string, done string) error {
	var current settingsRevision
	if err := a.call(ctx, http.MethodGet, "/settings", nil, &current); err != nil {
		return err
	}
	values, err := patchSetting(current.Values, name, text)
	if err != nil {
		return err
	}
	return a.change(ctx, http.MethodPatch, "/settings", contract.SettingsChange{Revision: current.Revision, Values: values}, done)
}

// patchSetting returns the top-level change that sets one name. A group is
// replaced whole, so its other members go along.
func patchSetting(current contract.Object, name string, text *string) (contract.Object, error) {
	top, member, nested := strings.Cut(name, ".")
	before := current[top]
	var members contract.Object
	if nested {
		_ = json.Unmarshal(before, &members) // what is not a group has no members
		before = members[member]
	}
	if before == nil {
		return nil, usagef("there is no setting %q: `elowen settings list` names them", name)
	}
	value := json.RawMessage("null")
	if text != nil {
		if value = parseLike(before, *text); value == nil {
			return nil, usagef("%s takes a value like %s, not %q", name, before, *text)
		}
	}
	if nested {
		if members[member] = value; text == nil {
			delete(members, member)
		}
		value = json.RawMessage(compactJSON(members))
	}
	return contract.Object{top: value}, nil
}

// parseLike reads text as a value of the same type as another, or returns nil.
func parseLike(other json.RawMessage, text string) json.RawMessage {
	switch valid := json.Valid([]byte(text)); {
	case other[0] == '"' && (!valid || text[0] != '"'):
		text = compactJSON(text)
	case other[0] == '[' && !strings.HasPrefix(text, "["):
		text = compactJSON(strings.Fields(strings.ReplaceAll(text, ",", " ")))
	case !valid:
		return nil
	}
	return json.RawMessage(text)
}
