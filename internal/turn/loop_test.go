package turn_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestEveryCallGetsExactlyOneResult(t *testing.T) {
	t.Parallel()
	for _, api := range allFormats {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			i := instance.New(t).StartInProcess(tools{
				tool(sdk.Spec{Name: "Panic"}, func(context.Context, string) (sdk.Result, error) { panic("boom") }),
				tool(sdk.Spec{Name: "Silent"}, func(context.Context, string) (sdk.Result, error) { return sdk.Result{}, nil }),
				tool(sdk.Spec{Name: "Fail"}, func(context.Context, string) (sdk.Result, error) { return sdk.Result{}, errors.New("no luck") }),
				tool(sdk.Spec{Name: "Bytes"}, func(context.Context, string) (sdk.Result, error) { return sdk.Result{Text: "a\x00b\xffc"}, nil }),
			})
			model := i.UseModel(api, scripted.Sequence(scripted.Calls(
				scripted.Call("Panic", nil), scripted.Call("Silent", nil), scripted.Call("Fail", nil), scripted.Call("Bytes", nil),
				scripted.Call("Invented", nil), scripted.RawCall("Silent", `{"name": "cut`), scripted.Call("Silent", args{"name": 7}),
			), scripted.Text("done")))

			messages := i.Converse(yolo).Say("go")

			calls, got := messages[1].ToolCalls, results(messages)
			require.Len(t, got, 7)
			for n, want := range []string{"panic: boom", "(no output)", "no luck", "a\uFFFDb\uFFFDc", `no tool named "Invented"`, "not one valid JSON object", "name"} {
				assert.Equal(t, calls[n].ID, got[n].ToolCallID)
				assert.Contains(t, got[n].Text, want)
				assert.Equal(t, n != 1 && n != 3, got[n].IsError, want)
			}
			assert.Contains(t, calls[5].RawArguments, "cut")
			assert.Equal(t, "assistant: done", outline(messages)[len(messages)-1])
			requireEachExtends(t, model.Requests())
		})
	}
}

func TestReadOnlyCallsRunTogetherAndOthersInOrder(t *testing.T) {
	t.Parallel()
	var together sync.WaitGroup
	together.Add(2)
	finished := make(chan string, 4)
	look := tool(sdk.Spec{Name: "Look", ReadOnly: true}, func(_ context.Context, name string) (sdk.Result, error) {
		together.Done()
		together.Wait() // never returns unless both run at once
		finished <- "look"
		return sdk.Result{Text: name}, nil
	})
	change := tool(sdk.Spec{Name: "Change"}, func(_ context.Context, name string) (sdk.Result, error) {
		finished <- name
		return sdk.Result{Text: name}, nil
	})
	i, _ := start(t, scripted.Sequence(scripted.Calls(
		scripted.Call("Change", args{"name": "a"}), scripted.Call("Look", args{"name": "b"}),
		scripted.Call("Look", args{"name": "c"}), scripted.Call("Change", args{"name": "d"}),
	), scripted.Text("done")), look, change)

	messages := i.Converse(yolo).Say("go")

	assert.Equal(t, []string{"tool: a", "tool: b", "tool: c", "tool: d"}, outline(results(messages)))
	assert.Equal(t, []string{"a", "look", "look", "d"}, []string{<-finished, <-finished, <-finished, <-finished})
}

func TestInputEntersInOrderAfterTheToolRound(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan struct{}), make(chan struct{})
	slow := tool(sdk.Spec{Name: "Slow"}, func(ctx context.Context, name string) (sdk.Result, error) {
		if name == "first" {
			close(entered)
			<-leave
		}
		return sdk.Result{Text: name}, ctx.Err()
	})
	i, model := start(t, scripted.Sequence(
		scripted.Calls(scripted.Call("Slow", args{"name": "first"}), scripted.Call("Slow", args{"name": "second"})), scripted.Text("done"),
	), slow)
	c := i.Converse(yolo)
	c.Send("go")
	<-entered
	c.Send("steer 1")
	c.Send("steer 2")
	assert.Len(t, c.AwaitState(func(contract.State) bool { return true }).Queued, 2)
	close(leave)
	c.Await("idle")

	assert.Equal(t, []string{"user: go", "assistant: ", "tool: first", "tool: second", "user: steer 1", "user: steer 2", "assistant: done"}, outline(c.Messages()))
	requireEachExtends(t, model.Requests())
}

func TestInputDuringTheFinalReplyGetsATurnOfItsOwn(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	i, model := start(t, scripted.Sequence(scripted.Response{Text: "one", Hold: hold}, scripted.Text("two")))
	c := i.Converse(yolo)
	c.Send("first")
	_, err := model.Await(i.Context, 1)
	require.NoError(t, err)
	c.Send("second")
	close(hold)
	c.Await("idle")
	assert.Equal(t, []string{"user: first", "assistant: one", "user: second", "assistant: two"}, outline(c.Messages()))
}

func TestRacingSendsEnterOnceEach(t *testing.T) {
	t.Parallel()
	i, model := start(t, scripted.Always(scripted.Text("ok")))
	c := i.Converse(yolo)
	var senders sync.WaitGroup
	for n := range 40 {
		senders.Go(func() {
			id := string(rune('a' + n%20))
			assert.NoError(t, i.Client.Call(i.Context, http.MethodPost, c.Path("/messages"), contract.NewMessage{Text: id, ClientID: id}, nil))
		})
	}
	senders.Wait()
	c.Await("idle")

	messages, seen := c.Messages(), map[string]int{}
	for _, m := range messages {
		if m.Role == "user" {
			seen[m.Text]++
			assert.Equal(t, 1, seen[m.Text])
		}
	}
	assert.Len(t, seen, 20)
	assert.Equal(t, "assistant", messages[len(messages)-1].Role)
	assert.Empty(t, model.Refusals())
}

func TestATurnEndsAtItsLimits(t *testing.T) {
	t.Parallel()
	i, model := start(t, func(r scripted.Request) scripted.Response {
		if strings.Contains(r.Messages[0].Text, "fail") {
			return scripted.Call("Read", args{"file_path": "absent"})
		}
		return scripted.Call("ListDir", args{"path": "."})
	})
	i.Set(args{"maxSteps": 7})

	c := i.Converse(yolo)
	c.Send("loop")
	assert.Contains(t, c.Await("failed").Conversation.Failure, "limit of 7 steps")
	assert.Len(t, model.Requests(), 7)

	c = i.Converse(yolo)
	c.Send("fail")
	assert.Contains(t, c.Await("failed").Conversation.Failure, "the same Read call failed 5 times")
	assert.Len(t, model.Requests(), 7+5)

	c.Send("once more")
	c.Await("failed")
	assert.Len(t, model.Requests(), 7+5+5, "a new turn counts from zero")
}

func TestARepeatedCallIDIsReplaced(t *testing.T) {
	t.Parallel()
	call := scripted.ToolCall{ID: "call_0", Name: "ListDir", Arguments: `{"path":"."}`}
	i, _ := start(t, scripted.Sequence(scripted.Response{Calls: []scripted.ToolCall{call}}, scripted.Response{Calls: []scripted.ToolCall{call}}, scripted.Text("done")))
	got := results(i.Converse(yolo).Say("go"))
	require.Len(t, got, 2)
	assert.NotEqual(t, got[0].ToolCallID, got[1].ToolCallID)
}

func TestACallCutByTheOutputLimitDoesNotRun(t *testing.T) {
	t.Parallel()
	cut := scripted.RawCall("Write", `{"file_path":"made","content":"abc`)
	cut.Length = true
	i, model := start(t, scripted.Sequence(cut, scripted.Response{Reasoning: "only thought"}, scripted.Response{}, scripted.Text("done")))
	c := i.Converse(yolo)
	c.Say("go")
	assert.Contains(t, model.Requests()[1].Last().Results[0].Text, "output limit")
	assert.NoFileExists(t, c.Dir+"/made")
}

func TestTheRequestAfterAnEmptyReplyIsValid(t *testing.T) {
	t.Parallel()
	for _, api := range allFormats {
		i := instance.New(t).StartInProcess()
		model := i.UseModel(api, scripted.InOrder(scripted.Response{Reasoning: "only thought"}, scripted.Response{}, scripted.Text("done")))
		c := i.Converse(yolo)
		c.Say("one")
		c.Say("two")
		assert.Equal(t, "done", c.Say("three")[5].Text)
		requireEachExtends(t, model.Requests())
	}
}

func TestALargeResultIsStoredByteForByte(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("line \xff\x00é\r\n", 6000)
	big := tool(sdk.Spec{Name: "Big"}, func(_ context.Context, name string) (sdk.Result, error) {
		return sdk.Result{Text: map[string]string{"raw": content, "at": strings.Repeat("a", 60_000), "lines": strings.Repeat("0123456789\n", 6000)}[name]}, nil
	})
	pathIn := func(text string) string {
		_, rest, _ := strings.Cut(text, "stored in ")
		path, _, _ := strings.Cut(rest, "\n")
		return path
	}
	i, _ := start(t, func(r scripted.Request) scripted.Response {
		switch r.Replies() {
		case 0:
			return scripted.Calls(scripted.Call("Big", args{"name": "raw"}), scripted.Call("Big", args{"name": "at"}), scripted.Call("Big", args{"name": "lines"}))
		case 1:
			return scripted.Call("Read", args{"file_path": pathIn(r.Last().Results[2].Text), "offset": 5999})
		}
		return scripted.Text("done")
	}, big)

	got := results(i.Converse(yolo).Say("go"))

	stored, err := os.ReadFile(pathIn(got[0].Text))
	require.NoError(t, err)
	assert.Equal(t, content, string(stored))
	assert.Contains(t, got[0].Text, "66000 bytes")
	assert.Less(t, len([]rune(got[0].Text)), 2400)
	assert.Len(t, got[1].Text, 60_000, "a result at the limit stays inline")
	assert.Contains(t, got[3].Text, "6000\t0123456789")
}

func TestALargeResultStaysWholeWhenItCannotBeStored(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("x", 70_000)
	i, _ := start(t, scripted.Sequence(scripted.Call("Big", nil), scripted.Text("done")),
		tool(sdk.Spec{Name: "Big"}, func(context.Context, string) (sdk.Result, error) { return sdk.Result{Text: content}, nil }))
	write(t, string(i.Home), "outputs", "a file where the directory should be")
	assert.Equal(t, content, results(i.Converse(yolo).Say("go"))[0].Text)
}
