package turn_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// withWindow gives an instance a model that is said to have a window.
func withWindow(t *testing.T, api provider.API, window int, script scripted.Script, options ...scripted.Option) (*instance.Instance, *scripted.Server) {
	t.Helper()
	i, server := instance.New(t).StartInProcess(), scripted.Start(t, script, options...)
	i.Call(http.MethodPost, "/providers", contract.NewProvider{
		Name: "small", API: string(api), BaseURL: server.URL(api), Models: []contract.Model{{ID: scripted.BoundModel, ContextWindow: window}},
	}, nil)
	i.WithoutChores()
	return i, server
}

func isSummary(r scripted.Request) bool { return len(r.Tools) == 0 }

func prose(tokens int) string { return strings.Repeat("abc ", tokens) }

func TestOldResultsBecomeFilesBeforeAnythingIsSummarised(t *testing.T) {
	t.Parallel()
	i, model := withWindow(t, provider.Anthropic, 12_000, func(r scripted.Request) scripted.Response {
		if r.Replies() == 8 {
			return scripted.Text("done")
		}
		return scripted.Call("Read", args{"file_path": "big"})
	}, scripted.WithContextWindow(12_000))
	write(t, i.Home.Workspace(), "big", strings.Repeat(prose(20)+"\n", 80))

	got := results(i.Converse(yolo).Say("go"))

	requests := model.Requests()
	require.Len(t, requests, 9, "no summary was needed")
	last := requests[8]
	reference := last.Messages[2].Results[0].Text
	require.Contains(t, reference, "Removed to make room")
	_, path, _ := strings.Cut(reference, " is in ")
	path, _, _ = strings.Cut(path, ";")
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, got[0].Text, string(stored), "the journal keeps the original too")
	assert.Equal(t, got[7].Text, last.Last().Results[0].Text, "the newest result is whole")
}

func TestASummaryReplacesTheHeadAndKeepsWholePairs(t *testing.T) {
	t.Parallel()
	for _, api := range allFormats {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			i, model := withWindow(t, api, 10_000, func(r scripted.Request) scripted.Response {
				response := scripted.Text(prose(300))
				if isSummary(r) {
					return scripted.Text("THE SUMMARY")
				} else if r.Last().Role == scripted.RoleUser {
					response = scripted.Call("ListDir", args{"path": "."})
				}
				response.Reasoning = "thinking"
				return response
			}, scripted.WithContextWindow(10_000))
			c := i.Converse(yolo)
			for n := range 12 {
				c.Say(fmt.Sprintf("message %d. %s", n, prose(500)))
			}
			before := model.Requests()
			i.Stop()
			i.StartInProcess()
			messages := c.Say("after a restart")

			requests := model.Requests()
			last := requests[len(requests)-1]
			assert.Contains(t, last.Messages[0].Text, "THE SUMMARY")
			assert.NotContains(t, string(last.Body), "message 0.")
			assert.Contains(t, string(last.Body), "message 11.")
			assert.NoError(t, scripted.Extends(before[len(before)-1], last))
			assert.Contains(t, messages[0].Text, "message 0.")
			assert.EqualValues(t, len(requests), c.Await("idle").Conversation.Usage.Requests, "summaries are billed")
		})
	}
}

func TestAProvidersOverflowErrorCompacts(t *testing.T) {
	t.Parallel()
	i, model := withWindow(t, provider.OpenAIChat, 1_000_000, func(r scripted.Request) scripted.Response {
		if isSummary(r) {
			return scripted.Text("THE SUMMARY")
		}
		return scripted.Text("ok")
	}, scripted.WithContextWindow(8000), scripted.ExpectRefusals(scripted.ReasonOverflow))
	c := i.Converse(yolo)
	for range 8 {
		c.Say(prose(1000))
	}
	assert.Len(t, model.Refusals(), 1)
	requests := model.Requests()
	assert.Contains(t, requests[len(requests)-1].Messages[0].Text, "THE SUMMARY")
}

func TestAnEmptyOrFailedSummaryMovesNothing(t *testing.T) {
	t.Parallel()
	for name, summary := range map[string]scripted.Response{
		"empty": scripted.Text(" \n"), "failed": scripted.Fail(400, "no"), "longer": scripted.Text(prose(9000)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var summaries atomic.Int32
			i, model := withWindow(t, provider.Anthropic, 10_000, func(r scripted.Request) scripted.Response {
				if isSummary(r) {
					summaries.Add(1)
					return summary
				}
				return scripted.Text("ok")
			})
			c := i.Converse(yolo)
			c.Say("first " + prose(4000))
			c.Say(prose(2500))
			requests := model.Requests()
			require.EqualValues(t, 1, summaries.Load())
			assert.NoError(t, scripted.Extends(requests[0], requests[2]), "a request that still fits is sent as it is")

			c.Send(prose(2500))
			assert.Contains(t, c.Await("failed").Conversation.Failure, "does not fit")
			assert.EqualValues(t, 1+3, summaries.Load())
		})
	}
}

func TestATurnFailsNamingWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	i, model := withWindow(t, provider.Anthropic, 8000, scripted.Always(scripted.Text("ok")))
	write(t, i.Home.Workspace(), "AGENTS.md", prose(7200))
	c := i.Converse(yolo)
	c.Send("hello")
	assert.Regexp(t, `window of 8000 tokens.* \d{4,5} of them in the system prompt`, c.Await("failed").Conversation.Failure)
	assert.Empty(t, model.Requests())
}

func TestAPersonsCompactionKeepsThePlanAndTheGoalAndSaysWhenItMovesNothing(t *testing.T) {
	t.Parallel()
	summaries := scripted.InOrder(scripted.Text(" "), scripted.Response{Text: "lost", Hold: make(chan struct{})}, scripted.Text("THE SUMMARY"))
	i, model := withWindow(t, provider.Anthropic, 100_000, func(r scripted.Request) scripted.Response {
		if isSummary(r) {
			return summaries(r)
		} else if r.Replies() == 0 && len(r.Messages) == 1 {
			return scripted.Call("Write", args{"file_path": planPath(r), "content": "THE PLAN"})
		}
		return scripted.Text("ok")
	})
	c := i.Converse(planning)
	compact := func() {
		i.Call(http.MethodPost, "/commands", contract.CommandLine{ConversationID: c.ID, Line: "/compact keep the numbers"}, nil)
	}
	lastEvent := func() string {
		c.Await("idle")
		messages := c.Messages()
		return messages[len(messages)-1].Text
	}
	compact()
	assert.Equal(t, "Nothing was compacted: the conversation is too short", lastEvent())
	for n := range 4 {
		c.Say(fmt.Sprintf("message %d. %s", n, prose(1000)))
	}
	i.Call(http.MethodPut, c.Path("/goal"), args{"text": "THE GOAL", "status": "paused", "subgoals": []args{{"text": "a step", "done": true}}}, nil)
	compact()
	assert.Contains(t, lastEvent(), "empty")
	before := c.Await("idle").Conversation.Context.Tokens

	asked := len(model.Requests())
	compact()
	_, err := model.Await(i.Context, asked+1)
	require.NoError(t, err)
	i.Stop()
	i.StartInProcess()
	assert.Contains(t, lastEvent(), "THE SUMMARY")
	assert.Contains(t, lastRequest(model).Last().Text, "keep the numbers")
	assert.Less(t, c.Await("idle").Conversation.Context.Tokens, before)

	c.Say("next")
	last := lastRequest(model)
	assert.Regexp(t, `(?s)THE SUMMARY.*THE PLAN.*THE GOAL\n- \[x\] a step`, last.Messages[0].Text)
	assert.NotContains(t, string(last.Body), "message 0.")
}
