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
	"github.com/elowend/elowen/internal/termtext"
)

// settingsRevision is one revision of the instance's settings, or of a person's.
type settingsRevision struct {
	Revision int64           `json:"revision"`
	Values   contract.Object `json:"values"`
	Problem  string          `json:"problem"`

	personal bool
	// own is the part of a person's values that they have set themselves.
	own contract.Object
}

// setting is one value. A member of a group is named like retry.maxAttempts.
type setting struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
	// Personal marks a value that is the caller's own.
	Personal bool `json:"personal,omitempty"`
}

func (a *app) settingsCommand() *cobra.Command {
	var personal bool
	list := listing[setting]{
		usage: "list", summary: "List the settings", heading: []string{"NAME", "VALUE"},
		fetch: func(ctx context.Context, _ []string) ([]setting, error) { return a.fetchSettings(ctx, personal) },
		row: func(s setting) []string {
			if s.Personal {
				return []string{s.Name, string(s.Value) + " (personal)"}
			}
			return []string{s.Name, string(s.Value)}
		},
	}
	set := leaf("set NAME [VALUE]", "Change a setting", func(ctx context.Context, args []string) error {
		if len(args) < 2 { // but it may be empty
			return usagef("VALUE is missing")
		}
		return a.changeSetting(ctx, personal, args[0], &args[1], "Set "+args[0])
	})
	set.Use = "set NAME VALUE"
	set.Example = "  elowen settings set retry.maxAttempts 3\n  elowen settings set fallbackModels openai/gpt-6.1-sol,ollama/qwen3"
	reset := leaf("reset [NAME]", "Restore the default of one setting, or of all", func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return a.changeSetting(ctx, personal, args[0], nil, "Reset "+args[0])
		}
		current, err := a.readSettings(ctx, personal)
		if err != nil {
			return err
		}
		return a.change(ctx, http.MethodPost, settingsPath(personal)+"/reset", contract.Revision{Revision: current.Revision}, "Reset all settings")
	})
	command := group("settings", "Show and change the instance's settings, or your own", list.command(a), set, reset)
	command.PersistentFlags().BoolVar(&personal, "personal", false, "your own settings, which override your preset's and the instance's")
	return command
}

func settingsPath(personal bool) string {
	if personal {
		return "/me/settings"
	}
	return "/settings"
}

// readSettings returns the values that hold.
func (a *app) readSettings(ctx context.Context, personal bool) (current settingsRevision, err error) {
	if !personal {
		err = a.call(ctx, http.MethodGet, settingsPath(personal), nil, &current)
		return current, err
	}
	var mine contract.PersonalSettings
	err = a.call(ctx, http.MethodGet, settingsPath(personal), nil, &mine)
	current = settingsRevision{Revision: mine.Revision, Values: mine.Effective, personal: true, own: mine.Values}
	if len(mine.Unreadable) > 0 {
		current.Problem = "These cannot be read until you set or reset them: " + describeList(mine.Unreadable)
	}
	return current, err
}

func (a *app) fetchSettings(ctx context.Context, personal bool) ([]setting, error) {
	current, err := a.readSettings(ctx, personal)
	if current.Problem != "" {
		a.log.styledf(yellow, "%s", current.Problem)
	}
	settings := flatten("", current.Values)
	for i := range settings {
		settings[i].Personal = current.own[settings[i].Name] != nil
	}
	return settings, err
}

func flatten(prefix string, values contract.Object) (settings []setting) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var members contract.Object
		if json.Unmarshal(values[name], &members) == nil && members != nil {
			settings = append(settings, flatten(prefix+name+".", members)...)
		} else if name != "revision" { // the daemon's own count
			settings = append(settings, setting{Name: prefix + name, Value: values[name]})
		}
	}
	return settings
}

// changeSetting sets a value, or for nil restores the default.
func (a *app) changeSetting(ctx context.Context, personal bool, name string, text *string, done string) error {
	return untilCurrent(ctx, func() error {
		current, err := a.readSettings(ctx, personal)
		if err != nil {
			return err
		}
		values, err := current.patch(name, text)
		if err == nil && name == "ssoDefaultProjects" {
			values[name], err = a.projectIDs(ctx, values[name])
		}
		if err != nil {
			return err
		}
		return a.change(ctx, http.MethodPatch, settingsPath(personal), contract.SettingsChange{Revision: current.Revision, Values: values}, done)
	})
}

// projectIDs turns a JSON list of projects' names into one of their ids.
func (a *app) projectIDs(ctx context.Context, list json.RawMessage) (json.RawMessage, error) {
	var names []string
	if _ = json.Unmarshal(list, &names); len(names) == 0 { // the daemon names a wrong type
		return list, nil
	}
	projects, err := a.projects(ctx, true)
	if err != nil {
		return nil, err
	}
	ids, err := projects.ids(names)
	return json.RawMessage(termtext.JSON(ids)), err
}

func noSuchSetting(name string, personal bool) error {
	if personal {
		return usagef("a person or a preset has no setting %q: `elowen settings list --personal` names theirs", name)
	}
	return usagef("there is no setting %q: `elowen settings list` names them", name)
}

// patch returns the top-level change that sets one name. A group is replaced
// whole, so its other members go along.
func (r settingsRevision) patch(name string, text *string) (contract.Object, error) {
	top, member, nested := strings.Cut(name, ".")
	before := r.Values[top]
	var members contract.Object
	if nested {
		_ = json.Unmarshal(before, &members) // what is not a group has no members
		before = members[member]
	}
	if before == nil {
		return nil, noSuchSetting(name, r.personal)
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
		value = json.RawMessage(termtext.JSON(members))
	}
	return contract.Object{top: value}, nil
}

// parseLike reads text as a value of the same type as another, or returns nil.
func parseLike(other json.RawMessage, text string) json.RawMessage {
	switch valid := json.Valid([]byte(text)); {
	case other[0] == '"' && (!valid || text[0] != '"'):
		text = termtext.JSON(text)
	case other[0] == '[' && !strings.HasPrefix(text, "["):
		text = termtext.JSON(strings.Fields(strings.ReplaceAll(text, ",", " ")))
	case !valid:
		return nil
	}
	return json.RawMessage(text)
}
