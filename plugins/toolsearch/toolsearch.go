// Package toolsearch is the plugin with which a model loads deferred tools.
package toolsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	description = `Load more tools, by keywords or as "select:A,B".`
	maxMatches  = 5
	// nameWeight ranks a word in a tool's name above those in any description.
	nameWeight = 10
)

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "toolsearch", Version: "1.0.0", Label: "Tool search", Description: "Keep rare tools out of requests until they are needed."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: sdk.ToolSearch, Description: description, ReadOnly: true, NeedsNoGrant: true}, search))
	return nil
}

type input struct {
	Query string `json:"query"`
}

func (in input) Validate() error {
	if strings.TrimSpace(in.Query) == "" {
		return errors.New("query is empty")
	}
	return nil
}

func search(_ context.Context, call sdk.Call, in input) (sdk.Result, error) {
	tools, query := call.Conversation().Tools(), strings.ToLower(strings.TrimSpace(in.Query))
	var result sdk.Result
	var missing []string
	if names, exact := strings.CutPrefix(query, "select:"); exact {
		result.Load, missing = byName(tools, strings.FieldsFunc(names, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }))
	} else {
		result.Load = byKeywords(tools, strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	}
	if len(result.Load) == 0 {
		return result, fmt.Errorf("none of your tools matches %q", in.Query)
	}
	result.Text = "Loaded: " + strings.Join(result.Load, ", ")
	if len(missing) > 0 {
		result.Text += "\nNot among your tools: " + strings.Join(missing, ", ")
	}
	return result, nil
}

func byName(tools []sdk.Spec, names []string) (found, missing []string) {
	for _, name := range names {
		if i := slices.IndexFunc(tools, func(tool sdk.Spec) bool { return strings.EqualFold(tool.Name, name) }); i >= 0 {
			found = append(found, tools[i].Name)
		} else {
			missing = append(missing, name)
		}
	}
	return found, missing
}

func byKeywords(tools []sdk.Spec, words []string) (best []string) {
	scores := map[string]int{}
	for _, tool := range tools {
		name, text := strings.ToLower(tool.Name), strings.ToLower(tool.Description)
		for _, word := range words {
			if strings.Contains(name, word) {
				scores[tool.Name] += nameWeight
			} else if strings.Contains(text, word) {
				scores[tool.Name]++
			}
		}
		if tool.Deferred && scores[tool.Name] > 0 {
			best = append(best, tool.Name)
		}
	}
	slices.SortStableFunc(best, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return best[:min(len(best), maxMatches)]
}
