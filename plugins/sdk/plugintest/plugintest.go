// Package plugintest runs plugins in a real daemon, on a real PostgreSQL, with a
// model that does as the test says. The database is found or installed as for
// `elowen serve`.
//
//	func TestMain(m *testing.M) { plugintest.Main(m) }
//
//	func TestCounting(t *testing.T) {
//		host := plugintest.Start(t, words.New())
//		if got := host.Call("CountWords", map[string]any{"text": "one two"}); got.Text != "2" {
//			t.Error(got.Text)
//		}
//	}
package plugintest

import (
	"net/http"
	"sync"
	"testing"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

// AccountID is that of the administrator as whom a [Host] acts.
const AccountID = "1"

// Main must be the package's TestMain. It ends the database after the tests.
func Main(m *testing.M) { instance.Main(m) }

// Host is a daemon with the bundled plugins and the test's, and one conversation
// in which every call is allowed. A failure to reach it fails the test.
type Host struct {
	// URL is the daemon's, and Dir the conversation's working directory.
	URL, Dir       string
	ConversationID string

	instance     *instance.Instance
	plugins      []sdk.Plugin
	model        *scripted.Server
	conversation *instance.Conversation

	mu sync.Mutex
	// next is the call that the model makes next, if any.
	next *scripted.Response
}

// Start runs a daemon until the test ends, with the plugins enabled. One that is
// set aside fails the test, and one with a bundled plugin's name replaces that.
func Start(t testing.TB, plugins ...sdk.Plugin) *Host {
	t.Helper()
	h := &Host{instance: instance.New(t).StartInProcess(plugins...), plugins: plugins}
	h.model = h.instance.UseModel(provider.Anthropic, h.reply)
	for _, plugin := range plugins {
		h.Enable(plugin.Manifest().Name, true)
	}
	h.conversation = h.instance.Converse(contract.NewConversation{Yolo: true})
	h.URL, h.Dir, h.ConversationID = h.instance.Client.URL, h.conversation.Dir, h.conversation.ID
	return h
}

func (h *Host) reply(scripted.Request) scripted.Response {
	h.mu.Lock()
	defer h.mu.Unlock()
	call := h.next
	if h.next = nil; call == nil {
		return scripted.Text("Done.")
	}
	return *call
}

// Result is a tool's answer as the model gets it.
type Result struct {
	Text    string
	IsError bool
}

// Call runs a turn in which the model calls one tool, with arguments as JSON.
func (h *Host) Call(tool string, arguments any) Result {
	h.instance.T.Helper()
	h.mu.Lock()
	h.next = new(scripted.Call(tool, arguments))
	h.mu.Unlock()
	var result Result
	for _, message := range h.conversation.Say("Call " + tool + ".") {
		if message.Role == "tool" {
			result = Result{message.Text, message.IsError}
		}
	}
	return result
}

// Prompt is what a model was sent.
type Prompt struct {
	System []string
	// Input is the newest message, with what plugins have added to it.
	Input string
	Tools []string
}

// Say runs a turn in which the model only answers, and returns what it was sent.
func (h *Host) Say(text string) Prompt {
	h.instance.T.Helper()
	h.conversation.Say(text)
	requests := h.model.Requests()
	last := requests[len(requests)-1]
	return Prompt{last.System, last.Last().Text, last.ToolNames()}
}

// Command runs a slash command in the conversation, and returns its text once
// any turn that it began is over.
func (h *Host) Command(line string) string {
	h.instance.T.Helper()
	var result contract.CommandResult
	h.Request(http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: h.ConversationID}, &result)
	h.conversation.Await("idle")
	return result.Text
}

// Cards returns those that the conversation shows.
func (h *Host) Cards() (cards []sdk.Card) {
	h.instance.T.Helper()
	for _, shown := range h.conversation.Await("idle").Cards {
		cards = append(cards, shown.Card)
	}
	return cards
}

// Request calls a path below /api/v1, with JSON that may be nil both ways. A
// refusal fails the test.
func (h *Host) Request(method, path string, in, out any) {
	h.instance.T.Helper()
	h.instance.Call(method, path, in, out)
}

// Configure changes a plugin's instance settings.
func (h *Host) Configure(plugin string, values map[string]any) {
	h.instance.T.Helper()
	var current contract.Revision
	h.Request(http.MethodGet, "/settings/plugins/"+plugin, nil, &current)
	h.Request(http.MethodPatch, "/settings/plugins/"+plugin, map[string]any{"revision": current.Revision, "values": values}, nil)
}

// Enable enables or disables a plugin.
func (h *Host) Enable(plugin string, enabled bool) {
	h.instance.T.Helper()
	h.Request(http.MethodPut, "/settings/plugins/"+plugin+"/state", contract.PluginSwitch{Enabled: enabled}, nil)
}

// Restart stops the daemon, and starts another on the same database.
func (h *Host) Restart() {
	h.instance.T.Helper()
	h.instance.Stop()
	h.URL = h.instance.StartInProcess(h.plugins...).Client.URL
}

// Set changes the instance's own settings, such as networkAllow.
func (h *Host) Set(values map[string]any) {
	h.instance.T.Helper()
	h.instance.Set(values)
}
