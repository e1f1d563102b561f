package delegation_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestARefusedCallLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, cast{"puppet": puppet})
	i.Call(http.MethodPatch, "/users/1", args{"tools": []string{"Delegate", "Read"}}, nil)
	for cause, arguments := range map[string]args{
		"task is empty":         {"task": " "},
		"tools is empty":        {"task": "t", "tools": []string{}},
		"not one of your own":   {"task": "t", "tools": []string{"Read", "Bash"}},
		"explore, plan, review": {"task": "t", "subagent_type": "absent"},
		"there is no model":     {"task": "t", "model": "absent"},
		"no thinking level":     {"task": "t", "thinkingLevel": "high"},
		"not absolute":          {"task": "t", "cwd": "relative"},
		"no such file":          {"task": "t", "cwd": "/absent"},
		"cannot have tools":     {"task": "t", "fork": true, "tools": []string{"Read"}},
		"read_only":             {"task": "t", "fork": true, "read_only": true},
		"subagent_type or":      {"task": "t", "fork": true, "subagent_type": "plan"},
		"subagent_type or cwd":  {"task": "t", "fork": true, "cwd": "/tmp"},
		`unknown argument`:      {"task": "t", "yolo": true},
	} {
		assert.Contains(t, order(c, "Delegate", arguments).Text, cause)
	}
	var left int
	require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context,
		"SELECT (SELECT count(*) FROM conversations) + (SELECT count(*) FROM delegation_calls) + (SELECT count(*) FROM delegation_requests)").Scan(&left))
	assert.Equal(t, 1, left)
}

func TestDelegationStopsAtItsLimits(t *testing.T) {
	t.Parallel()
	held := newGate()
	_, model, c := start(t, cast{
		"wide": steps(calls(slices.Repeat([]scripted.Response{delegate("@held")}, 65)...), noted), "held": held.saying("done"),
		"deep": steps(delegate("@deep", foreground), noted),
		"long": steps(delegate("@held "+strings.Repeat("x", 1<<20-6)), delegate("@held "+strings.Repeat("x", 1<<20-5)), noted),
	})
	got := results(c.Say("@wide"))
	assert.False(t, got[63].IsError)
	assert.Contains(t, got[64].Text, "64 sub-agents are in progress")
	close(held.open)
	assert.Len(t, c.Delivered(), 64)

	deep := c.Converse(contract.NewConversation{})
	deep.Send("@deep")
	deep.Settle()
	assert.Len(t, model.RequestsOf("deep"), 2*17)

	long := c.Converse(contract.NewConversation{})
	long.Send("@long")
	got = results(long.Settle())
	assert.False(t, got[0].IsError)
	assert.Contains(t, got[1].Text, "limit is 1 MiB")
}

func TestAReadOnlyChildCannotWriteUntilItIsPromoted(t *testing.T) {
	t.Parallel()
	_, model, c := start(t, cast{"puppet": puppet, "child": steps(calls(
		call("Bash", args{"command": "ls | wc -l"}), call("Bash", args{"command": "touch by-shell"}), call("Write", args{"file_path": "by-tool", "content": ""}),
	), noted)})
	c.Call(http.MethodPost, "/rules", contract.Rule{Tool: "Bash", Command: "touch *", Action: "allow"}, nil)
	for _, restriction := range []args{{"task": "@child", "read_only": true}, {"task": "@child", "subagent_type": "Explore"}} {
		order(c, "Delegate", restriction)
		c.Settle()
	}
	got := results(c.Child(0).Messages())
	assert.Equal(t, []bool{false, true, true}, []bool{got[0].IsError, got[1].IsError, got[2].IsError})
	assert.NotContains(t, model.RequestsOf("child")[0].ToolNames(), "Write")
	assert.Contains(t, strings.Join(model.RequestsOf("child")[2].System, "\n"), "searching and reading")
	assert.Contains(t, order(c, "DelegateContinue", args{"id": c.Children()[1].ID, "message": "@child", "write_access": true}).Text, "always read-only")
	assert.NoFileExists(t, c.Dir+"/by-shell")

	order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "@child", "write_access": true})
	c.Settle()
	assert.FileExists(t, c.Dir+"/by-shell")
	assert.FileExists(t, c.Dir+"/by-tool")
}

func TestABusyChildCannotBePromoted(t *testing.T) {
	t.Parallel()
	held := newGate()
	_, _, c := start(t, cast{"puppet": puppet, "held": held.saying("done")})
	order(c, "Delegate", args{"task": "@held", "read_only": true})
	assert.Contains(t, order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "m", "write_access": true}).Text, "needs an idle")
}

// Every agent of a random tree is offered no tool that its caller, in the call
// that reached it, was not offered, and writes only if that caller could.
func TestNoSequenceOfArgumentsGivesAChildMoreThanItsCallerHas(t *testing.T) {
	t.Parallel()
	probe := call("Bash", args{"command": "true > probe"})
	i, model, _ := start(t, cast{"puppet": func(r scripted.Request) scripted.Response {
		if response := puppet(r); len(response.Calls) > 0 {
			return calls(probe, response)
		} else if r.Replies() == 0 {
			return probe
		}
		return noted
	}})
	granted := []string{"Delegate", "DelegateContinue", "Bash", "Read", "Write"}
	i.Call(http.MethodPatch, "/users/1", args{"tools": granted}, nil)
	depths := map[int]int{}

	rapid.Check(t, func(t *rapid.T) {
		i.Set(args{"forkByDefault": rapid.Bool().Draw(t, "forkByDefault")})
		root := i.Converse(contract.NewConversation{Yolo: true})
		for range rapid.IntRange(1, 4).Draw(t, "orders") {
			before := len(model.Requests())
			root.Send(drawOrder(t, root, granted, 3))
			root.Settle()
			// All calls are in the foreground, so the requests go down one path and back.
			offered, wrote := append([]string{"ToolSearch"}, granted...), true
			for depth, request := range model.Requests()[before:] {
				if request.Last().Role != scripted.RoleUser {
					break
				}
				depths[depth]++
				require.Subset(t, offered, request.ToolNames())
				offered = request.ToolNames()
			}
			for _, request := range slices.Backward(model.Requests()[before:]) {
				if got := request.Last().Results; len(got) > 0 && slices.Contains(request.ToolNames(), "Bash") {
					require.True(t, wrote || got[0].IsError, "a child wrote under a caller that could not")
					wrote = !got[0].IsError
				}
			}
		}
	})
	assert.Positive(t, depths[3], "the trees were deep enough to mean something")
}

// drawOrder tells an agent to delegate, or to continue a child, with an order
// of the same kind. c is nil for an agent that does not exist yet.
func drawOrder(t *rapid.T, c *instance.Conversation, tools []string, depth int) string {
	if depth == 0 {
		return "@puppet"
	}
	tool, arguments := "Delegate", args{"background": false}
	if c != nil && len(c.Children()) > 0 && rapid.IntRange(0, 2).Draw(t, "continue") > 0 {
		child := c.Child(rapid.IntRange(0, len(c.Children())-1).Draw(t, "child"))
		tool, arguments["id"], arguments["write_access"] = "DelegateContinue", child.ID, rapid.Bool().Draw(t, "promote")
		arguments["message"] = drawOrder(t, child, tools, depth-1)
	} else {
		arguments["task"] = drawOrder(t, nil, tools, depth-1)
		for _, option := range []struct {
			name  string
			value any
		}{
			{"read_only", rapid.Bool().Draw(t, "read_only")}, {"fork", rapid.Bool().Draw(t, "fork")},
			{"subagent_type", rapid.SampledFrom([]string{"explore", "review"}).Draw(t, "type")},
			{"tools", slices.Concat(tools[:2], rapid.SliceOfN(rapid.SampledFrom(append([]string{"Edit"}, tools[2:]...)), 0, 3).Draw(t, "tools"))},
		} {
			if rapid.IntRange(0, 2).Draw(t, "with "+option.name) == 0 {
				arguments[option.name] = option.value
			}
		}
	}
	return "@puppet " + tool + " " + strings.ReplaceAll(string(provider.JSON(arguments)), "@", `\u0040`)
}

func TestAForksFirstRequestExtendsItsParents(t *testing.T) {
	t.Parallel()
	for _, api := range []provider.API{provider.Anthropic, provider.OpenAIChat, provider.OpenAIResponses, provider.Google} {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			i := instance.New(t).StartInProcess()
			thinking := delegate("@child", foreground, args{"fork": false})
			thinking.Reasoning = "thinking"
			model := i.UseModel(api, scripted.Cast(cast{
				"root": steps(thinking, delegate("@fork", foreground), noted), "child": steps(text("earlier")),
				"fork": steps(delegate("@child", args{"fork": true}), text("forked")),
			}))
			i.Set(args{"forkByDefault": true})
			c := i.Converse(contract.NewConversation{})
			c.Send("@root")

			assert.Len(t, c.Delivered(), 2)
			parent, fork := model.RequestsOf("root")[1], model.RequestsOf("fork")[0]
			require.NoError(t, scripted.Extends(parent, fork))
			assert.Len(t, fork.Messages, len(parent.Messages)+1)
			assert.Equal(t, parent.CacheKey, fork.CacheKey)
			assert.Len(t, model.RequestsOf("child")[0].Messages, 1, "an explicit value beats the setting")
			assert.Empty(t, c.Child(1).Delivered(), "proof of delivery is not inherited")
			assert.EqualValues(t, 2, c.Child(1).Await("idle").Conversation.Usage.Requests, "nor is usage")
			assert.Contains(t, results(c.Child(1).Messages())[0].Text, "only a person's own conversation")
		})
	}
}

func TestAChildKeepsItsDirectoryAndAWorktreeHasItsOwnInstructions(t *testing.T) {
	t.Parallel()
	_, model, c := start(t, cast{"puppet": puppet, "child": steps(call("Bash", args{"command": "pwd"}), noted)})
	tree := filepath.Join(c.Dir, "tree")
	require.NoError(t, os.Mkdir(tree, 0o755))
	for name, content := range map[string]string{"AGENTS.md": "main rule", "tree/AGENTS.md": "tree rule", "tree/.git": "gitdir: ../.git/worktrees/tree\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(c.Dir, name), []byte(content), 0o644))
	}
	order(c, "Delegate", args{"task": "@child", "cwd": tree})
	c.Settle()
	order(c, "DelegateContinue", args{"id": c.Children()[0].ID, "message": "@child"})
	c.Settle()

	assert.Contains(t, results(c.Child(0).Messages())[1].Text, tree)
	system := strings.Join(model.RequestsOf("child")[0].System, "\n")
	assert.Contains(t, system, "tree rule")
	assert.NotContains(t, system, "main rule")
}

func TestDefinitionsAreCheckedAndNarrowTheirCaller(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, cast{"puppet": puppet, "child": steps(noted)})
	other := i.UseModel(provider.Google, scripted.Always(noted))
	definition := func(front string) contract.NewDefinition {
		return contract.NewDefinition{Markdown: "\uFEFF---\r\ndescription: Reads.\r\ncolor: red\r\n" + front + "\r\n---\r\nOnly read.\r\n"}
	}
	for cause, front := range map[string]string{
		"no tool": "name: a\ntools: Read, Absent", "no model": "name: a\nmodel: absent", "cannot be changed": "name: Plan", "its name": "name: two words",
		"tools are empty": "name: a\ntools: []", "cannot be read": "name: [",
	} {
		assert.Contains(t, i.Refused(http.MethodPost, "/definitions", definition(front)).Detail, cause)
	}
	assert.Equal(t, "definition_built_in", i.Refused(http.MethodDelete, "/definitions/review", nil).Code)
	i.Call(http.MethodPost, "/definitions", definition("name: reader\ntools: Read, Grep\nmodel: google/"+scripted.DefaultModel), nil)
	i.Call(http.MethodPatch, "/users/1", args{"tools": []string{"Delegate*", "Read", "Write"}}, nil)

	assert.Regexp(t, `(?s)google/.*explore: .*plan: .*review: .*reader: Reads`, order(c, "DelegateModels", args{}).Text)
	order(c, "Delegate", args{"task": "@child", "subagent_type": "reader"})
	c.Settle()
	assert.Equal(t, []string{"Read"}, other.Requests()[0].ToolNames())
	order(c, "Delegate", args{"task": "@child"})
	c.Settle()
	assert.Len(t, model.RequestsOf("child"), 1, "without a choice, the model is the caller's")
}
