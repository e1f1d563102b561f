package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// conversation is a history that any format can take the next step of.
type conversation struct {
	server  *scripted.Server
	history []provider.Message
}

// step asks for a reply, stores it as the journal would, and answers its calls.
func (c *conversation) step(t *testing.T, api provider.API, prompt provider.Prompt) provider.Reply {
	t.Helper()
	reply, err := ask(t, api, provider.Endpoint{BaseURL: c.server.URL(api)}, prompt, c.history...)
	require.NoError(t, err)
	_, stored, err := journal.Encode(&journal.Reply{Blocks: reply.Blocks})
	require.NoError(t, err)
	c.history = append(c.history, assistant(prompt.Model.Ref(), stored.(*journal.Reply).Blocks...))
	if len(callsOf(reply)) > 0 {
		c.history = append(c.history, answers("contents", reply.Blocks...))
	} else {
		c.history = append(c.history, user("Go on"))
	}
	return reply
}

// accepted sends a history and returns it as the strict server read it.
func accepted(t *testing.T, api provider.API, prompt provider.Prompt, history ...provider.Message) scripted.Request {
	t.Helper()
	c := conversation{scripted.Start(t, scripted.Always(scripted.Text("ok"))), history}
	c.step(t, api, prompt)
	return c.server.Requests()[0]
}

func thinkAndCall(r scripted.Request) scripted.Response {
	response := scripted.Calls(scripted.Call("read", map[string]string{"path": "é<a>"}), scripted.Call("read", nil))
	response.Reasoning, response.Text = fmt.Sprintf("thought <%d> of %s", r.Replies(), r.API), "Looking."
	return response
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Response {
			if r.Replies()%2 == 1 {
				return scripted.Response{Reasoning: "enough", Text: "Do", More: []string{"ne."}}
			}
			return thinkAndCall(r)
		})
		c := conversation{server, []provider.Message{user("Hello")}}
		first := c.step(t, api, promptFor(api))
		assert.Equal(t, "Looking.", textOf(first, journal.BlockText))
		assert.Equal(t, "thought <0> of "+string(api), textOf(first, journal.BlockReasoning))
		assert.JSONEq(t, `{"path":"é<a>"}`, callsOf(first)[0].Arguments)
		for range 4 {
			c.step(t, api, promptFor(api))
		}
		requests := server.Requests()
		for i := 1; i < len(requests); i++ {
			require.NoError(t, scripted.Extends(requests[i-1], requests[i]))
			assert.Len(t, requests[i].Messages, 1+2*i)
		}
		assert.Equal(t, "Be brief.\n\nBe kind.", strings.Join(requests[4].System, "\n\n"))
		assert.Equal(t, []string{"read"}, requests[4].ToolNames())
	})
}

func TestSwitchingProviderInTheMiddleOfATurn(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, from provider.API) {
		eachAPI(t, func(t *testing.T, to provider.API) {
			c := conversation{scripted.Start(t, thinkAndCall), []provider.Message{user("Hello")}}
			other := promptFor(to)
			other.Model.ID = "model-2"
			c.step(t, from, promptFor(from))
			c.step(t, to, other)
			c.step(t, to, other)
			c.step(t, from, promptFor(from))

			requests := c.server.Requests()
			assert.NotContains(t, string(requests[2].Body), "thought <0>", "another model's reasoning is dropped")
			assert.NotContains(t, string(requests[3].Body), "thought <1>")
			assert.Equal(t, "Looking.", requests[2].Messages[1].Text)
			assert.Len(t, requests[2].Messages[2].Results, 2)
			assert.NoError(t, scripted.Extends(requests[0], requests[3]))
			if from != google { // which takes back only the signature, and the server insists on that
				assert.Equal(t, "thought <0> of "+string(from), requests[3].Messages[1].Reasoning)
			}
		})
	})
}

func TestBoundReasoningIsDroppedOnceItsPrefixChanges(t *testing.T) {
	t.Parallel()
	for _, api := range []provider.API{anthropic, chat} {
		for name, change := range map[string]func(*provider.Prompt, []provider.Message){
			"system":    func(p *provider.Prompt, _ []provider.Message) { p.System = []string{"New rules."} },
			"tools":     func(p *provider.Prompt, _ []provider.Message) { p.Tools = nil },
			"a message": func(_ *provider.Prompt, history []provider.Message) { history[0] = user("A summary.") },
		} {
			prompt := promptFor(api)
			prompt.Model.ID = "anthropic/" + scripted.BoundModel
			c := conversation{scripted.Start(t, thinkAndCall), []provider.Message{user("Hello")}}
			c.step(t, api, prompt)
			prompt.ReasoningLevel = "high"
			c.step(t, api, prompt)
			change(&prompt, c.history)
			c.step(t, api, prompt)
			c.step(t, api, prompt)

			requests := c.server.Requests()
			assert.Contains(t, string(requests[1].Body), "thought <0>", name)
			assert.NotRegexp(t, "thought <[01]>", string(requests[3].Body), name)
			assert.Contains(t, string(requests[3].Body), "thought <2>", name)
			assert.NoError(t, scripted.Extends(requests[2], requests[3]), name)
		}
	}
}

func TestOddRepliesLeaveTheNextRequestValid(t *testing.T) {
	t.Parallel()
	cut := scripted.RawCall("read", `{"path":"a`)
	cut.Length = true
	for name, response := range map[string]scripted.Response{
		"nothing":               {},
		"only reasoning":        {Reasoning: "hm"},
		"reasoning, then blank": {Reasoning: "hm", Text: " \n"},
		"blank before a call":   {Reasoning: "hm", Text: "\n\n", Calls: scripted.Call("read", nil).Calls},
		"malformed arguments":   scripted.RawCall("read", `{"path":`),
		"a list as arguments":   scripted.RawCall("read", `[1]`),
		"a made-up name":        scripted.Call("9 functions.read<|channel|>"+strings.Repeat("x", 80), nil),
		"no name":               scripted.Call("", map[string]int{"a": 1}),
		"one id twice":          {Calls: []scripted.ToolCall{{ID: "same", Name: "read", Arguments: "{}"}, {ID: "same", Name: "read", Arguments: "{}"}}},
		"a cut call":            cut,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachAPI(t, func(t *testing.T, api provider.API) {
				c := conversation{scripted.Start(t, scripted.Sequence(response, scripted.Text("next"))), []provider.Message{user("Hello")}}
				assert.Len(t, callsOf(c.step(t, api, promptFor(api))), len(response.Calls))
				assert.Equal(t, "next", textOf(c.step(t, api, promptFor(api)), journal.BlockText))
			})
		})
	}
}

func TestOddHistoriesAreAccepted(t *testing.T) {
	t.Parallel()
	calls := []journal.Block{call("functions.read:0", "read", ""), call("functions.read;0", "read", "{}"), call(strings.Repeat("long", 30), "é", "{\"a\":\"\xff\"}")}
	brokenState := journal.Block{Type: journal.BlockReasoning, Text: "hm", State: json.RawMessage(`{"signature":`)}
	eachAPI(t, func(t *testing.T, api provider.API) {
		prompt := promptFor(api)
		prompt.Tools, prompt.System = nil, []string{" ", ""}
		request := accepted(t, api, prompt,
			user(), user(" ", "one"), user("two \x00 \xff"),
			assistant("other/model", calls...), answers(" \n", calls...), user("after the results"),
			assistant(prompt.Model.Ref(), brokenState, text("fine")), user("\t"))
		require.Len(t, request.Messages, 8)
		assert.Empty(t, request.System)
		assert.Equal(t, "one", request.Messages[1].Text)
		assert.Equal(t, "(no output)", request.Messages[4].Results[2].Text)
		assert.Equal(t, "after the results", request.Messages[5].Text)
	})
}

func TestImagesReachTheModel(t *testing.T) {
	t.Parallel()
	png := journal.Image{MediaType: "image/png", Data: []byte("\x89PNG")}
	calls := []journal.Block{call("a", "read", "{}"), call("b", "read", "{}")}
	eachAPI(t, func(t *testing.T, api provider.API) {
		results := answers("shot", calls...)
		results.Results[0].Images, results.Results[0].IsError = []journal.Image{png}, true
		first := &provider.UserMessage{Images: []journal.Image{{MediaType: "Image/JPG", Data: []byte{1}}, {MediaType: "image/tiff", Data: []byte{2}}}}
		request := accepted(t, api, promptFor(api), provider.Message{User: first}, assistant("other/model", calls...), results)

		assert.Equal(t, []journal.Image{{MediaType: "image/jpeg", Data: []byte{1}}}, request.Messages[0].Images)
		assert.Contains(t, request.Messages[0].Text, `"image/tiff"`)
		assert.Equal(t, []journal.Image{png}, append(request.Messages[2].Results[0].Images, request.Last().Images...))
	})
}

func TestToolsAreOfferedInAnAcceptableForm(t *testing.T) {
	t.Parallel()
	type arguments struct {
		Paths []string `json:"paths,omitempty"`
		Any   any      `json:"any"`
	}
	schemaOf := func(schema *jsonschema.Schema, err error) json.RawMessage {
		require.NoError(t, err)
		return provider.JSON(schema)
	}
	tools := []provider.Tool{
		{Name: "github.create issue", Schema: schemaOf(jsonschema.For[arguments](nil))},
		{Name: "github.create/issue", Schema: schemaOf(jsonschema.For[struct{}](nil))},
		{Name: "bare"},
		{Name: "either", Schema: json.RawMessage(`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`)},
	}
	eachAPI(t, func(t *testing.T, api provider.API) {
		prompt := promptFor(api)
		prompt.Tools = tools
		server := scripted.Start(t, func(r scripted.Request) scripted.Response { return scripted.Call(r.Tools[1].Name, nil) })
		c := conversation{server, []provider.Message{user("Hello")}}
		assert.Equal(t, "github.create/issue", callsOf(c.step(t, api, prompt))[0].Name)
		c.step(t, api, prompt)

		request := server.Requests()[1]
		assert.Equal(t, request.Tools[1].Name, request.Messages[1].Calls[0].Name)
		assert.JSONEq(t, string(tools[0].Schema), string(request.Tools[0].Schema))
		assert.Contains(t, string(request.Tools[3].Schema), "Also required, oneOf")
	})
}

func TestUsageIsCountedWithoutOverlap(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		usage := journal.Usage{Input: 10, Output: 20, CacheRead: 300, CacheWrite: 40, Reasoning: 5}
		switch api {
		case google:
			usage.CacheWrite = 0
		case chat, responses:
			usage.Cost = new(int64(847))
		}
		c := conversation{scripted.Start(t, scripted.Always(scripted.Response{Text: "ok", Usage: &usage})), []provider.Message{user("Hello")}}
		assert.Equal(t, usage, c.step(t, api, promptFor(api)).Usage)
	})
}
