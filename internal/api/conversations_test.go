package api_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/internal/testkit/tooltest"
)

func TestARepeatedClientIDIsAcceptedOnce(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	message := contract.NewMessage{Text: "go", ClientID: "once"}
	accepted := make([]contract.Accepted, 8)
	var senders sync.WaitGroup
	for n := range accepted {
		senders.Go(func() {
			assert.NoError(t, c.Client.Call(c.Context, http.MethodPost, c.Path("/messages"), message, &accepted[n]))
		})
	}
	senders.Wait()
	c.Await("idle")

	messages := c.Messages()
	require.Len(t, messages, 2)
	assert.Equal(t, []contract.Accepted{{ID: messages[0].InputID}}, slices.Compact(accepted))
	another := i.Converse(contract.NewConversation{})
	another.Call(http.MethodPost, another.Path("/messages"), message, nil)
	another.Await("idle")
	assert.Len(t, another.Messages(), 2)
}

func TestCursorsGiveEachItemOnce(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	elsewhere := t.TempDir()
	for range 3 {
		i.Converse(contract.NewConversation{WorkDir: elsewhere, Title: "Named"})
		c.Say("go")
	}
	conversations := list[contract.Conversation](i.Session, "/conversations")
	require.Len(t, conversations, 4)
	assert.Equal(t, c.ID, conversations[0].ID, "the latest active comes first")
	for limit := 1; limit <= 7; limit++ {
		query := "?limit=" + strconv.Itoa(limit)
		assert.Equal(t, conversations, list[contract.Conversation](i.Session, "/conversations"+query))
		assert.Equal(t, c.Messages(), list[contract.Message](i.Session, c.Path("/messages"+query)))
	}
	var page contract.List[contract.Message]
	c.Call(http.MethodGet, c.Path("/messages?limit=6"), nil, &page)
	assert.Len(t, page.Items, 6)
	assert.Nil(t, page.Next)
	assert.Equal(t, conversations[1:], list[contract.Conversation](i.Session, "/conversations?workDir="+conversations[1].WorkDir))
}

func TestAWaitIsAnsweredOnceAndAlwaysSavesItsRule(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t, scripted.Sequence(bash("touch file"), scripted.Text("done")))
	c := i.Converse(contract.NewConversation{})
	c.Send("go")
	waits := c.Await("waiting").Waits
	require.Equal(t, waits, list[contract.Wait](i.Session, c.Path("/waits")))
	answer := "POST /waits/" + waits[0].ID + "/answer"

	raw(i.Session, answer, `{}`).is(t, 422, "invalid_answer")
	raw(i.Session, answer, `{"decision":"always"}`).is(t, 200, "")
	raw(i.Session, answer, `{"decision":"deny"}`).is(t, 409, "wait_closed")
	c.Await("idle")
	assert.FileExists(t, filepath.Join(c.Dir, "file"))
	rules := list[contract.Rule](i.Session, "/rules")
	require.Len(t, rules, 1)
	assert.Equal(t, waits[0].Always[0].Command, rules[0].Command)
	assert.False(t, i.Converse(contract.NewConversation{}).Say("go")[2].IsError)

	var deny contract.Rule
	i.Call(http.MethodPost, "/rules", contract.Rule{Tool: "Bash", Command: "touch *", Action: "deny"}, &deny)
	assert.True(t, i.Converse(contract.NewConversation{Yolo: true}).Say("go")[2].IsError, "the last match wins")
	raw(i.Session, "DELETE /rules/"+deny.ID, "").is(t, 204, "")
	assert.Equal(t, rules, list[contract.Rule](i.Session, "/rules"))
}

func TestAttachmentsReachTheModel(t *testing.T) {
	t.Parallel()
	paths := make(chan string, 1)
	i, model, c := start(t, func(request scripted.Request) scripted.Response {
		if request.Replies() == 0 {
			return scripted.Call("Read", object{"file_path": <-paths})
		}
		return scripted.Text("done")
	})
	upload := func(name, content string) contract.Attachment {
		return decode[contract.Attachment](t, []byte(raw(i.Session, "POST "+c.Path("/attachments?name="+name), content).is(t, 201, "").body))
	}
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	photo, notes := upload("mislabelled.txt", picture.String()), upload("../../notes.txt", "remember the milk")
	assert.Equal(t, "image/png", photo.MediaType)
	assert.Equal(t, "notes.txt", notes.Name)
	path := filepath.Join(c.Dir, "uploads", "notes.txt")
	paths <- path
	c.Call(http.MethodPost, c.Path("/messages"), contract.NewMessage{Attachments: []string{photo.ID, notes.ID}}, nil)
	c.Await("idle")

	first, messages := model.Requests()[0].Last(), c.Messages()
	require.Len(t, first.Images, 1)
	assert.Contains(t, first.Text, path)
	assert.Equal(t, []contract.Attachment{photo, notes}, messages[0].Attachments)
	assert.Contains(t, messages[2].Text, "remember the milk")
	c.Call(http.MethodDelete, c.Path(""), nil, nil)
	assert.NoDirExists(t, i.Outputs(c))
}

func awaitProcess(c *instance.Conversation) contract.Process {
	return c.AwaitState(func(s contract.State) bool { return len(s.Conversation.Processes) > 0 }).Conversation.Processes[0]
}

func TestACommandIsDetachedAndKilled(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, scripted.Sequence(bash("sleep 600"), scripted.Text("detached"), scripted.Text("ended")))
	c.Send("go")
	running := awaitProcess(c)
	assert.Equal(t, "foreground", running.Mode)
	path := "/processes/" + running.ID
	raw(i.Session, "DELETE "+i.Converse(contract.NewConversation{}).Path(path), "").is(t, 404, "process_not_found")

	raw(i.Session, "POST "+c.Path(path+"/detach"), "").is(t, 204, "")
	assert.Equal(t, "job", c.Await("idle").Conversation.Processes[0].Mode)
	assert.True(t, tooltest.Alive(t, fmt.Sprint(running.PID)))
	raw(i.Session, "DELETE "+c.Path(path), "").is(t, 204, "")
	assert.False(t, tooltest.Alive(t, fmt.Sprint(running.PID)))
	c.AwaitState(func(s contract.State) bool { return len(s.Conversation.Processes) == 0 })
}

func TestDeletingAConversationEndsItsTurn(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, scripted.Sequence(bash("sleep 600")))
	c.Send("go")
	running := awaitProcess(c)
	stream := c.Follow(c.Path("/events"), "")
	raw(i.Session, "DELETE "+c.Path(""), "").is(t, 204, "")

	stream.Until(nil, contract.EventDeleted)
	assert.False(t, tooltest.Alive(t, fmt.Sprint(running.PID)))
	raw(i.Session, "GET "+c.Path("/messages"), "").is(t, 404, "conversation_not_found")
	assert.Len(t, model.Requests(), 1)
}
