package delegation_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25")); err != nil {
		panic(err)
	}
	instance.Main(m)
}

type (
	args = map[string]any
	cast = map[string]scripted.Script
)

var (
	call, calls, steps, text = scripted.Call, scripted.Calls, scripted.Steps, scripted.Text

	noted = text("noted")
)

// start runs a daemon, with a conversation that never asks.
func start(t *testing.T, parts cast) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, scripted.Cast(parts))
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

func delegate(task string, more ...args) scripted.Response {
	all := args{"task": task}
	for _, options := range more {
		for name, value := range options {
			all[name] = value
		}
	}
	return call("Delegate", all)
}

var foreground = args{"background": false}

// gate is a reply that waits to be let through, and says when it is asked for.
type gate struct{ asked, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 200), make(chan struct{})} }

func (g gate) saying(answer string) scripted.Script {
	return func(scripted.Request) scripted.Response {
		g.asked <- struct{}{}
		return scripted.Response{Text: answer, Hold: g.open}
	}
}

// puppet makes the one call that its message spells out, as "@name Tool {json}".
func puppet(r scripted.Request) scripted.Response {
	_, order, _ := strings.Cut(r.Messages[0].Text, "@")
	if words := strings.SplitN(order, " ", 3); r.Replies() == 0 && len(words) == 3 {
		return scripted.RawCall(words[1], words[2])
	}
	return noted
}

// order has a puppet make a call, and returns that call's result.
func order(c *instance.Conversation, tool string, arguments args) contract.Message {
	c.T.Helper()
	// An @ in the arguments must not cast the puppet as someone else.
	c.Send("@puppet " + tool + " " + strings.ReplaceAll(string(provider.JSON(arguments)), "@", `\u0040`))
	c.AwaitState(func(s contract.State) bool { return s.Conversation.Status == "idle" })
	found := results(c.Messages())
	return found[len(found)-1]
}

func results(messages []contract.Message) (found []contract.Message) {
	for _, m := range messages {
		if m.Role == "tool" {
			found = append(found, m)
		}
	}
	return found
}

func texts(messages []contract.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}
