package todo_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/plugintest"
	"github.com/elowend/elowen/plugins/todo"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func TestTheListIsACardThatNeedsNoApproval(t *testing.T) {
	t.Parallel()
	host := plugintest.Start(t, todo.New())
	host.Request(http.MethodPatch, "/conversations/"+host.ConversationID, map[string]bool{"yolo": false}, nil)
	write := func(tasks ...sdk.CardItem) plugintest.Result {
		return host.Call("TodoWrite", map[string]any{"tasks": append([]sdk.CardItem{}, tasks...)})
	}
	assert.NotContains(t, host.Say("Hello").Tools, "TodoWrite", "it is deferred")

	write(sdk.CardItem{Text: "Read", State: sdk.ItemActive})
	tasks := []sdk.CardItem{{Text: "Read", State: sdk.ItemDone}, {Text: "Write", State: sdk.ItemActive}}
	write(tasks...)
	assert.Contains(t, write(sdk.CardItem{Text: " ", State: sdk.ItemDone}).Text, "task 1 needs a text")
	assert.True(t, write(sdk.CardItem{Text: "Read", State: "soon"}).IsError)
	assert.Equal(t, []sdk.Card{{Title: "Tasks: 1 of 2 done", Items: tasks}}, host.Cards())
	write()
	assert.Empty(t, host.Cards())
}
