package mcp

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

// account is what the API says of a caller.
type account struct {
	ID       string   `json:"id"`
	Revision int64    `json:"revision"`
	Admin    bool     `json:"admin"`
	PresetID string   `json:"presetId"`
	Tools    []string `json:"tools"`
}

func (p *plugin) accountOf(ctx context.Context, caller sdk.Sender) (a account, err error) {
	err = p.api.Call(ctx, caller.AccountID, http.MethodGet, "/me", nil, &a)
	return a, err
}

func (a account) has(tool string) bool {
	return slices.ContainsFunc(a.Tools, func(pattern string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(tool)) // a malformed one grants nothing
		return matches
	})
}

// hasAllOf tries a name that no tool can have, which only a wildcard matches.
func (a account) hasAllOf(s server) bool { return a.has(s.prefix() + "...") }

func (a account) sees(s server) bool {
	return a.Admin || a.hasAllOf(s) || slices.ContainsFunc(s.Offer.toolNames(), a.has)
}

// grant gives the caller a server's tools, and returns what they should know of that.
func (p *plugin) grant(ctx context.Context, caller sdk.Sender, s server) []string {
	a, err := p.accountOf(ctx, caller)
	if err == nil && a.hasAllOf(s) {
		return nil
	} else if err == nil {
		change := map[string]any{"revision": a.Revision, "tools": append(a.Tools, s.prefix()+"*")}
		err = p.api.Call(ctx, caller.AccountID, http.MethodPatch, "/users/"+a.ID, change, nil)
	}
	switch {
	case err != nil:
		return []string{"You could not be granted " + s.prefix() + "*: " + err.Error()}
	case a.PresetID != "":
		return []string{"Granting you its tools has detached your account from its preset."}
	}
	return nil
}
