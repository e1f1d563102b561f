package access_test

import (
	"context"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/plugins/sdk"
)

// project is a guard with the root /p. It protects /p/home/keys, and has the
// symlinks /p/out and /p/src/escape to /etc.
type project struct{}

func (project) Resolve(_ context.Context, file string) (string, error) {
	if !path.IsAbs(file) {
		file = "/p/" + file
	}
	file = path.Clean(file)
	under := func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") }
	if !under("/p") || under("/p/home/keys") || under("/p/out") || under("/p/src/escape") {
		return "", sdk.ErrOutsideRoots
	}
	return file, nil
}

func authority(rules ...access.Rule) access.Authority {
	return access.Authority{Tools: []string{"*"}, Rules: rules, Protected: []string{"/p/home/keys"}}
}

func bash(action access.Action, command string) access.Rule {
	return access.Rule{Tool: "Bash", Command: command, Action: action}
}

func run(a access.Authority, command string) access.Verdict {
	return a.Decide(context.Background(), "Bash", sdk.Intent{Effect: sdk.EffectCommand, Command: command}, project{})
}

func expect(t *testing.T, a access.Authority, want access.Action, commands ...string) {
	t.Helper()
	for _, command := range commands {
		verdict := run(a, command)
		assert.Equal(t, want, verdict.Action, "%.200q: %s", command, verdict.Reason)
	}
}

func TestGrants(t *testing.T) {
	t.Parallel()
	a := access.Authority{Tools: []string{"Read", "mcp_git_*"}, Yolo: true}
	assert.True(t, a.Grants("Read"))
	assert.True(t, a.Grants("mcp_git_log"))
	assert.False(t, a.Grants("ReadAll"))
	assert.False(t, access.Authority{}.Grants("Read"))
	expect(t, a, access.Deny, "ls")
}

func TestToolsAndModes(t *testing.T) {
	t.Parallel()
	read := sdk.Intent{Effect: sdk.EffectRead, Path: "a"}
	edit := func(file string) sdk.Intent { return sdk.Intent{Effect: sdk.EffectEdit, Path: file} }
	rule := func(tool string, action access.Action) access.Rule { return access.Rule{Tool: tool, Action: action} }
	type of = access.Authority
	for name, c := range map[string]struct {
		authority access.Authority
		intent    sdk.Intent
		want      access.Action
	}{
		"read":                     {of{}, read, access.Allow},
		"edit":                     {of{}, edit("a"), access.Ask},
		"other effect":             {of{}, sdk.Intent{}, access.Ask},
		"unknown effect":           {of{}, sdk.Intent{Effect: "new"}, access.Ask},
		"rule after default":       {of{Rules: []access.Rule{rule("T*", access.Ask)}}, read, access.Ask},
		"rule in another case":     {of{Rules: []access.Rule{rule("tool", access.Deny)}}, read, access.Deny},
		"rule for another tool":    {of{Rules: []access.Rule{rule("Other", access.Deny)}}, read, access.Allow},
		"rule for a command":       {of{Rules: []access.Rule{{Tool: "*", Command: "ls *", Action: access.Allow}}}, edit("a"), access.Ask},
		"last match wins":          {of{Rules: []access.Rule{rule("*", access.Deny), rule("Tool", access.Allow)}}, edit("a"), access.Allow},
		"accept edits":             {of{AcceptEdits: true}, edit("a"), access.Allow},
		"accept edits, outside":    {of{AcceptEdits: true}, edit("../a"), access.Deny},
		"accept edits, symlink":    {of{AcceptEdits: true}, edit("out/a"), access.Deny},
		"accept edits, git config": {of{AcceptEdits: true}, edit(".Git/config"), access.Ask},
		"accept edits, gitignore":  {of{AcceptEdits: true}, edit(".gitignore"), access.Allow},
		"accept edits, not edit":   {of{AcceptEdits: true}, sdk.Intent{Path: "a"}, access.Ask},
		"yolo":                     {of{Yolo: true}, sdk.Intent{}, access.Allow},
		"deny beats switches":      {of{Yolo: true, AcceptEdits: true, Rules: []access.Rule{rule("*", access.Deny)}}, edit("a"), access.Deny},
		"unattended":               {of{Unattended: true}, edit("a"), access.Deny},
		"unattended read":          {of{Unattended: true}, read, access.Allow},
		"unattended yolo":          {of{Unattended: true, Yolo: true}, edit("a"), access.Allow},
		"corrupt rule":             {of{Yolo: true, Rules: []access.Rule{rule("Other", "maybe")}}, read, access.Deny},
	} {
		c.authority.Tools = []string{"*"}
		verdict := c.authority.Decide(t.Context(), "Tool", c.intent, project{})
		assert.Equal(t, c.want, verdict.Action, name)
		assert.Equal(t, c.want == access.Allow, verdict.Reason == "", name)
		if c.want == access.Ask {
			assert.Equal(t, []access.Rule{rule("Tool", access.Allow)}, verdict.Always, name)
		}
	}
}

func TestRuleValidationAndText(t *testing.T) {
	t.Parallel()
	for cause, rule := range map[string]access.Rule{
		"allow, ask or deny": {Tool: "Bash"},
		"tool is missing":    {Action: access.Allow},
		"letters, digits":    {Tool: "Bash(ls)", Action: access.Deny},
		"blank":              bash(access.Allow, " "),
		"NUL":                bash(access.Allow, "a\x00"),
		"4096":               bash(access.Allow, strings.Repeat("a", 4097)),
	} {
		require.ErrorContains(t, rule.Validate(), cause)
	}
	assert.Equal(t, "allow Bash(go test *)", bash(access.Allow, "go test *").String())
	assert.Equal(t, "deny Bash", bash(access.Deny, "").String())
}
