package conversation_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// titling answers turns at once, and leaves the requests for a title to a script.
func titling(script scripted.Script) scripted.Script {
	return func(r scripted.Request) scripted.Response {
		if len(r.Tools) == 0 {
			return script(r)
		}
		return scripted.Text("an answer")
	}
}

func awaitTitle(c *instance.Conversation, title string) contract.Conversation {
	return c.AwaitState(func(s contract.State) bool { return s.Conversation.Title == title }).Conversation
}

func TestAModelWritesTheTitleUnlessAPersonHas(t *testing.T) {
	hold, asked := make(chan struct{}), make(chan string, 8)
	i, _, early := start(t, titling(func(r scripted.Request) scripted.Response {
		if asked <- r.Last().Text; strings.Contains(r.Last().Text, "slow") {
			return scripted.Response{Text: "Too late", Hold: hold}
		}
		return scripted.Text("**Title: \"A  fine\ttitle.\"**\nIt says it all.")
	}))
	i.Set(map[string]any{"modelTitles": true})
	early.Say("begun without titles")
	i.Converse(contract.NewConversation{Title: "Named"}).Say("named at once")

	raced := i.Converse(contract.NewConversation{})
	raced.Say("  slow \n one")
	assert.Contains(t, <-asked, "an answer")
	require.Equal(t, "slow one", show(raced).Title)
	raced.Call(http.MethodPatch, raced.Path(""), object{"title": "slow one"}, nil)
	close(hold)

	c := i.Converse(contract.NewConversation{})
	c.Say("a question")
	active := show(c).ActiveAt
	view := awaitTitle(c, "A fine title")
	assert.Equal(t, []any{int64(2), active}, []any{view.Usage.Requests, view.ActiveAt})
	c.Say("more")
	i.Stop() // which waits for what is under way
	assert.Len(t, asked, 1, "once, and only for a provisional title")
	i.StartInProcess()
	assert.Equal(t, []string{"A fine title", "slow one", "Named", "begun without titles"}, titlesOf(list(i.Session, "")))

	assert.Equal(t, "empty_title", c.Refused(http.MethodPatch, c.Path(""), object{"title": " \n"}).Code)
	assert.Equal(t, "title_too_long", c.Refused(http.MethodPatch, c.Path(""), object{"title": strings.Repeat("é", 121)}).Code)
	c.Call(http.MethodPatch, c.Path(""), object{"title": " " + strings.Repeat("é", 120) + "\n"}, nil)
}

func titlesOf(items []contract.ListedConversation) (titles []string) {
	for _, item := range items {
		titles = append(titles, item.Title)
	}
	return titles
}

func TestATitleOutlivesACrashAndIsGivenUp(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	model := i.UseModel(provider.Anthropic, titling(scripted.InOrder(
		scripted.Response{Text: "Cut", Hold: make(chan struct{})}, scripted.Text("Written"), scripted.Text(" "), scripted.Text(" "), scripted.Text(" "),
	)))
	i.Set(map[string]any{"modelTitles": true})
	c := i.Converse(contract.NewConversation{})
	c.Say("a question")
	_, err := model.Await(i.Context, 2)
	require.NoError(t, err)
	i.Kill()
	i.Start()
	awaitTitle(c, "Written")

	hopeless := i.Converse(contract.NewConversation{})
	for try := 1; try <= 3; try++ {
		hopeless.Say("hopeless")
		require.NoError(t, i.Log.Await(i.Context, fmt.Sprint("triesLeft=", 3-try)))
		hopeless.Say("during the pause")
		assert.Len(t, model.Requests(), 3+3*try)
		execute(i, "UPDATE conversations SET title_due_at = now()")
	}
	due, err := i.OpenStore().Conversations.TitlesDue(i.Context)
	require.NoError(t, err)
	assert.Empty(t, due)
	assert.Equal(t, "hopeless", show(hopeless).Title)
}
