package api_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func slash(c *instance.Conversation, line string) (result contract.CommandResult) {
	c.T.Helper()
	c.Call(http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: c.ID}, &result)
	return result
}

func slashRefused(c *instance.Conversation, line string) string {
	c.T.Helper()
	return c.Refused(http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: c.ID}).Code
}

func shown(c *instance.Conversation) (view contract.Conversation) {
	c.T.Helper()
	c.Call(http.MethodGet, c.Path(""), nil, &view)
	return view
}

func TestCommandsRefuseWhatTheyCannotDo(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	before := shown(c)
	for line, code := range map[string]string{
		"": "unknown_command", "/": "unknown_command", "help": "unknown_command", "/etc/hosts": "unknown_command",
		"/clear all": "invalid_argument", "/yolo maybe": "invalid_argument", "/model none": "unknown_model",
		"/reasoning high": "unknown_reasoning_level", "/rename": "empty_title", "/rename a\x00b": "invalid_text",
		"/rename " + strings.Repeat("é", 121): "title_too_long", "/new " + strings.Repeat("é", 121): "title_too_long",
		"/cd absent": "invalid_directory", "/cd a\x00b": "invalid_directory", "/resume no\x00ne": "conversation_not_found",
		"/help " + strings.Repeat("x", 8192): "invalid_request",
	} {
		assert.Equal(t, code, slashRefused(c, line), "%.30q", line)
	}
	assert.Equal(t, before, shown(c))

	nowhere, help := &instance.Conversation{Session: i.Session}, slash(c, "/help").Text
	for _, listed := range list[contract.Command](i.Session, "/commands") {
		assert.Contains(t, help, listed.Description)
		if slices.Contains([]string{"new", "resume", "tools", "help", "memory", "forget", "skills"}, listed.Name) {
			assert.NotEmpty(t, slash(nowhere, "/"+listed.Name).Text)
		} else if slices.Contains([]string{"remember", "docs"}, listed.Name) {
			assert.NotEmpty(t, slash(nowhere, "/"+listed.Name+" vitality").Text)
		} else {
			assert.Equal(t, "conversation_required", slashRefused(nowhere, "/"+listed.Name))
		}
	}
}

func TestCommandsChangeTheConversation(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, scripted.Always(scripted.Response{Text: "ok", Usage: &journal.Usage{Input: 200, CacheRead: 500, Output: 9}}))
	i.Call(http.MethodPost, "/providers", contract.NewProvider{
		Name: "other", API: "openai-responses", BaseURL: model.URL(provider.OpenAIResponses), APIKey: "key",
		Models: []contract.Model{{ID: "deep", ContextWindow: 50_000, ReasoningLevels: []string{"low", "high"}}},
	}, nil)
	assert.Equal(t, []contract.Choice{
		{Label: "anthropic/scripted-1", Line: "/model anthropic/scripted-1", Current: true},
		{Label: "other/deep", Detail: "50k context", Line: "/model other/deep"},
	}, slash(c, "/model").Choices)
	assert.Empty(t, slash(c, "/reasoning").Choices)
	slash(c, " /Model\tdeep\n")
	slash(c, slash(c, "/reasoning").Choices[2].Line)
	slash(c, "/yolo")
	slash(c, "/rename  two\n words ")
	c.Say("hello")

	view := shown(c)
	assert.Equal(t, []any{"other/deep", "high", false, "two words"}, []any{view.Model, view.ReasoningLevel, view.Yolo, view.Title})
	assert.Equal(t, contract.Context{Tokens: 700, Window: 50_000}, view.Context)
	assert.Equal(t, "high", model.Requests()[0].ReasoningLevel)
	assert.Contains(t, slash(c, "/status").Text, "Context: 700 of 50000 tokens")
	listed := slash(c, "/tools").Text
	assert.Len(t, strings.Split(listed, "\n"), len(model.Requests()[0].Tools)+strings.Count(listed, "(loaded when needed)"))
	assert.Len(t, c.Messages(), 2, "a command is not journaled")

	slash(c, "/yolo ON")
	next := &instance.Conversation{Session: i.Session, ID: slash(c, "/new two more").ConversationID}
	view = shown(next)
	assert.Equal(t, []any{"other/deep", "high", false, c.Dir}, []any{view.Model, view.ReasoningLevel, view.Yolo, view.WorkDir})
	slash(next, "/reasoning default")
	assert.Empty(t, shown(next).ReasoningLevel)
	assert.Equal(t, c.ID, slash(next, "/resume WORDS").ConversationID)
	offered := slash(next, "/resume two").Choices
	require.Len(t, offered, 2)
	assert.True(t, offered[0].Current)
	assert.Equal(t, c.ID, slash(next, offered[1].Line).ConversationID)
}

func TestClearStartsAnEmptyBranch(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, scripted.InOrder(bash("seq 50000"), scripted.Text("a secret"), scripted.Text("fresh"), scripted.Text("still")))
	upload := decode[contract.Ref](t, []byte(raw(i.Session, "POST "+c.Path("/attachments?name=a"), "not sent yet").body))
	old := c.Say("first")
	outputs := filepath.Join(i.Outputs(c), "call-*")
	require.NotEmpty(t, globbed(t, outputs))
	live := c.Follow(c.Path("/events"), "")
	lastID := live.Until(nil, contract.EventSnapshot).ID

	slash(c, "/clear")

	var snapshot contract.Snapshot
	live.Until(&snapshot, contract.EventSnapshot)
	assert.Empty(t, snapshot.Messages)
	assert.Zero(t, snapshot.Conversation.Context.Tokens)
	assert.Empty(t, globbed(t, outputs))
	assert.Empty(t, found(i.Session, "secret"))
	raw(i.Session, "GET "+c.Path("/attachments/"+upload.ID), "").is(t, 200, "")

	require.Len(t, c.Say("second"), 2)
	assert.Len(t, model.Requests()[2].Messages, 1)
	var next contract.Message
	live.Until(&next, contract.EventMessage)
	assert.Equal(t, "second", next.Text)
	for _, id := range []string{"0", old[0].ID, lastID} {
		assert.Equal(t, contract.EventSnapshot, c.Follow(c.Path("/events"), id).Until(&snapshot, contract.EventSnapshot, contract.EventMessage).Name)
		assert.Len(t, snapshot.Messages, 2)
	}
	assert.Equal(t, contract.EventMessage, c.Follow(c.Path("/events"), next.ID).Until(nil, contract.EventSnapshot, contract.EventMessage).Name)

	i.Stop()
	i.StartInProcess()
	c.Say("third")
	require.NoError(t, scripted.Extends(model.Requests()[2], model.Requests()[3]))
	var kept int
	require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context, "SELECT count(*) FROM entries WHERE NOT active AND role IS NOT NULL").Scan(&kept))
	assert.Len(t, old, kept)
}

func globbed(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(pattern)
	require.NoError(t, err)
	return names
}

func TestACallsIDCanBeUsedAgainAfterAClear(t *testing.T) {
	t.Parallel()
	_, _, c := start(t, func(r scripted.Request) scripted.Response {
		if r.Replies() > 0 || strings.Contains(r.Last().Text, "the task") {
			return scripted.Text("done")
		}
		return scripted.Response{Calls: []scripted.ToolCall{{ID: "call_0", Name: "Delegate", Arguments: `{"task":"the task","background":false}`}}}
	})
	for range 2 {
		c.Send("go")
		c.Settle()
		slash(c, "/clear")
	}
	children := c.Children()
	require.Len(t, children, 2)
	child := children[0]
	assert.Equal(t, []any{"anthropic/scripted-1", "idle", int64(1)}, []any{child.Model, child.ConversationStatus, child.Usage.Requests})
	for _, line := range []string{"/clear", "/cd ..", "/yolo on"} {
		assert.Equal(t, "sub_agent", slashRefused(c.Child(0), line))
	}
	assert.Equal(t, "sub_agent", c.Refused(http.MethodPost, c.Child(0).Path("/shell"), contract.ShellCommand{Command: "true"}).Code)
}

func TestABusyConversationIsNeitherClearedNorMoved(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t, obedient)
	for name, occupy := range map[string]func(*instance.Conversation){
		"working": func(c *instance.Conversation) { c.Send(neverFinish) },
		"waiting": func(c *instance.Conversation) { c.Send(askSomething); c.Await("waiting") },
		"owed": func(c *instance.Conversation) {
			c.Call(http.MethodPost, c.Path("/workflows"), object{"nodes": []object{{"id": "a", "task": neverFinish}}}, nil)
		},
	} {
		c := i.Converse(contract.NewConversation{Title: name, Yolo: true})
		occupy(c)
		assert.Equal(t, "conversation_busy", slashRefused(c, "/clear"), name)
		assert.Equal(t, "conversation_busy", c.Refused(http.MethodPatch, c.Path(""), object{"workDir": t.TempDir(), "title": "half"}).Code, name)
		assert.Equal(t, name, shown(c).Title, "a change is whole or not at all")
		slash(c, "/cd .")
		slash(c, "/stop")
		c.Settle()
		slash(c, "/clear")
	}
}

func TestAMoveNeverComesBetweenACallAndItsResult(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, obedient)
	c.Send(askSomething)
	c.Await("waiting")
	require.NoError(t, i.OpenStore().Conversations.Abandon(i.Context, c.ID, "a storage failure"))

	assert.Equal(t, "conversation_busy", slashRefused(c, "/cd "+t.TempDir()))
	slash(c, "/clear")
	assert.Empty(t, list[contract.Wait](i.Session, "/waits"))
	slash(c, "/cd "+t.TempDir())
	assert.Equal(t, "idle", shown(c).Status)
}

func TestAMoveTellsTheModelAndTakesTheShellAlong(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, func(r scripted.Request) scripted.Response {
		if r.Last().Role == scripted.RoleTool {
			return scripted.Text("ok")
		}
		return bash("pwd; mkdir -p below; cd below")
	})
	var other contract.Project
	i.Call(http.MethodPost, "/projects", contract.NewProject{Name: "other", Kind: "host", Path: t.TempDir()}, &other)
	require.NoError(t, os.WriteFile(filepath.Join(other.Path, "AGENTS.md"), []byte("Rules of the other."), 0o600))
	ranIn := func() string {
		messages := c.Say("go")
		return strings.TrimSpace(messages[len(messages)-2].Text)
	}
	first := shown(c).ProjectID
	assert.Equal(t, c.Dir, ranIn())

	c.Call(http.MethodPatch, c.Path(""), contract.ConversationChange{ProjectID: &other.ID}, nil)
	assert.Len(t, model.Requests(), 2, "a move starts no turn")
	assert.Equal(t, other.Path, ranIn())
	assert.Contains(t, string(model.Requests()[2].Body), "The working directory is now "+other.Path)
	assert.Contains(t, model.Requests()[2].Last().Text, "Rules of the other.")

	outside := filepath.Join(filepath.Dir(other.Path), "no project")
	require.NoError(t, os.Mkdir(outside, 0o700))
	slash(c, `/cd "../no project"`)
	assert.Equal(t, []string{other.ID, outside}, []string{shown(c).ProjectID, shown(c).WorkDir})
	slash(c, "/cd "+c.Dir)
	assert.Equal(t, first, shown(c).ProjectID)
	assert.Equal(t, c.Dir, ranIn(), "and not where its shell once was")
	assert.Contains(t, model.Requests()[4].Last().Text, "no longer apply")
	for n, request := range model.Requests()[1:] {
		require.NoError(t, scripted.Extends(model.Requests()[n], request))
	}

	theirs := member(i).Converse(contract.NewConversation{})
	assert.Equal(t, "outside_project", slashRefused(theirs, "/cd .."))
	assert.Equal(t, "outside_project", slashRefused(theirs, "/cd "+other.Path))
	assert.Equal(t, "project_not_found", theirs.Refused(http.MethodPatch, theirs.Path(""), object{"projectId": other.ID}).Code)
}
