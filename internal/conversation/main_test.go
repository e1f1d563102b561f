package conversation_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) { instance.Main(m) }

type object = map[string]any

// start runs a daemon with a model, and a conversation that never asks.
func start(t *testing.T, script scripted.Script) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	t.Parallel()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, script)
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

// obedient makes the calls that the last message holds, a line for each reply, and then says "done".
func obedient(r scripted.Request) scripted.Response {
	for n, m := range slices.Backward(r.Messages) {
		if m.Role != scripted.RoleUser {
			continue
		}
		r.Messages = r.Messages[n:]
		calls := regexp.MustCompile(`(?m)^CALL (\w+) (.*)$`).FindAllStringSubmatch(m.Text, -1)
		if r.Replies() < len(calls) {
			return scripted.RawCall(calls[r.Replies()][1], calls[r.Replies()][2])
		}
		break
	}
	return scripted.Text("done")
}

func call(tool string, arguments object) string {
	return "CALL " + tool + " " + string(provider.JSON(arguments)) + "\n"
}
func read(path string) string    { return call("Read", object{"file_path": path}) }
func bash(command string) string { return call("Bash", object{"command": command}) }
func write(path, content string) string {
	return call("Write", object{"file_path": path, "content": content})
}

func edit(path, old, replacement string) string {
	return call("Edit", object{"file_path": path, "old_string": old, "new_string": replacement})
}

// order has calls made, which must succeed. It returns the message's id and their results.
func order(c *instance.Conversation, calls ...string) (id string, results []contract.Message) {
	c.T.Helper()
	before := len(c.Messages())
	c.Send(strings.Join(calls, ""))
	added := c.Settle()[before:]
	for _, m := range added {
		require.False(c.T, m.IsError, m.Text)
		if m.Role == "tool" {
			results = append(results, m)
		}
	}
	require.Len(c.T, results, len(calls))
	return added[0].ID, results
}

func printed(c *instance.Conversation, command string) string {
	c.T.Helper()
	_, results := order(c, bash(command))
	return results[0].Text
}

func texts(messages []contract.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func lastRequest(model *scripted.Server) scripted.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func show(c *instance.Conversation) (view contract.Conversation) {
	c.T.Helper()
	c.Call(http.MethodGet, c.Path(""), nil, &view)
	return view
}

func list(s *instance.Session, query string) []contract.ListedConversation {
	s.T.Helper()
	items, err := client.All[contract.ListedConversation](s.Context, s.Client, "/conversations?"+query)
	require.NoError(s.T, err)
	return items
}

func idsOf(items []contract.ListedConversation) (ids []string) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

func found(s *instance.Session, text string) (conversationIDs []string) {
	s.T.Helper()
	var matches contract.Matches
	s.Call(http.MethodGet, "/search?q="+text, nil, &matches)
	for _, m := range matches.Items {
		conversationIDs = append(conversationIDs, m.ConversationID)
	}
	return conversationIDs
}

func fork(c *instance.Conversation, want contract.NewFork) *instance.Conversation {
	c.T.Helper()
	var made contract.Conversation
	c.Call(http.MethodPost, c.Path("/fork"), want, &made)
	return &instance.Conversation{Session: c.Session, ID: made.ID, Dir: made.WorkDir}
}

func rewind(c *instance.Conversation, messageID string, files bool) (done contract.Rewound) {
	c.T.Helper()
	c.Call(http.MethodPost, c.Path("/messages/"+messageID+"/rewind"), contract.Rewind{RestoreFiles: files}, &done)
	return done
}

func command(c *instance.Conversation, line string) (result contract.CommandResult) {
	c.T.Helper()
	c.Call(http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: c.ID}, &result)
	return result
}

func attach(c *instance.Conversation, name string, content []byte) string {
	c.T.Helper()
	a, err := c.Client.Upload(c.Context, c.Path("/attachments"), name, bytes.NewReader(content))
	require.NoError(c.T, err)
	return a.ID
}

func sendWith(c *instance.Conversation, text string, attachments ...string) []contract.Message {
	c.T.Helper()
	c.Call(http.MethodPost, c.Path("/messages"), contract.NewMessage{Text: text, Attachments: attachments}, nil)
	c.Await("idle")
	return c.Messages()
}

func download(c *instance.Conversation, id string) string {
	c.T.Helper()
	data, err := c.Client.Download(c.Context, c.Path("/attachments/"+id))
	require.NoError(c.T, err)
	return string(data)
}

// execute stands in for time that passes, or for a state that takes a crash to reach.
func execute(i *instance.Instance, sql string, args ...any) {
	i.T.Helper()
	_, err := pgtest.Connect(i.T, i.DatabaseURL).Exec(i.Context, sql, args...)
	require.NoError(i.T, err)
}

// onEveryTarget gives a test a conversation on the host, in a sandbox and on a
// computer, each with the directory in which the test finds its files.
func onEveryTarget(t *testing.T, test func(t *testing.T, c *instance.Conversation, dir string)) {
	t.Parallel()
	i := instance.New(t).Start()
	i.UseModel(provider.Anthropic, obedient)
	var managed contract.Project
	i.Call(http.MethodPost, "/projects", object{"name": "boxed", "kind": "managed"}, &managed)
	printed(i.Converse(contract.NewConversation{ProjectID: managed.ID, Yolo: true}), "true") // which makes its directory
	laptop := i.Pair(i.Session, "laptop")
	for name, target := range map[string]struct{ project, dir string }{
		"host": {"", i.Home.Workspace()}, "sandbox": {managed.ID, i.Home.ProjectFiles(managed.ID)}, "computer": {laptop.ID, laptop.Dir},
	} {
		t.Run(name, func(t *testing.T) {
			session := &instance.Session{T: t, Context: i.Context, Client: i.Client}
			test(t, session.Converse(contract.NewConversation{ProjectID: target.project, Yolo: true}), target.dir)
		})
	}
	require.NotEmpty(t, i.Runners(), "sub-agents have run in a runner")
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

func content(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}
