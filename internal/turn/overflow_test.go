package turn_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func summarising(r scripted.Request) scripted.Response {
	if isSummary(r) {
		return scripted.Text("THE SUMMARY")
	}
	return scripted.Text("ok")
}

func TestAConversationOutlivesAMessageFarOverAnUnknownWindow(t *testing.T) {
	t.Parallel()
	i, model := withWindow(t, provider.OpenAIChat, 1_000_000, summarising,
		scripted.WithContextWindow(8000), scripted.ExpectRefusals(scripted.ReasonOverflow))
	c := i.Converse(yolo)
	c.Send(prose(100_000))
	assert.Contains(t, c.Await("failed").Conversation.Failure, "does not fit")

	messages := c.Say("never mind")

	assert.Equal(t, "ok", messages[len(messages)-1].Text)
	requests := model.Requests()
	assert.Contains(t, requests[len(requests)-1].Messages[0].Text, "THE SUMMARY")
}

func TestMovingResultsDoesNotUseUpTheAttemptsThatASummaryNeeds(t *testing.T) {
	t.Parallel()
	i, small := withWindow(t, provider.Anthropic, 40_000, summarising, scripted.WithContextWindow(40_000))
	i.UseModel(provider.OpenAIChat, func(r scripted.Request) scripted.Response {
		if r.Replies() == 20 {
			return scripted.Text("done")
		}
		return scripted.Call("Read", args{"file_path": "big"})
	})
	write(t, i.Home.Workspace(), "big", strings.Repeat(prose(20)+"\n", 40))
	c := i.Converse(yolo)
	c.Say(prose(50_000))

	c.Call(http.MethodPatch, c.Path(""), args{"model": "small/" + scripted.BoundModel}, new(contract.Conversation))
	c.Say("go on")

	requests := small.Requests()
	assert.Contains(t, requests[len(requests)-1].Messages[0].Text, "THE SUMMARY")
}

func TestAUselessSummaryIsNotBoughtAgainAtEveryStep(t *testing.T) {
	t.Parallel()
	i, model := withWindow(t, provider.Anthropic, 20_000, func(r scripted.Request) scripted.Response {
		switch {
		case isSummary(r):
			return scripted.Text("")
		case r.Replies() == 0 || r.Replies() == 5:
			return scripted.Text("ok")
		}
		return scripted.Call("ListDir", args{"path": "."})
	})
	c := i.Converse(yolo)
	c.Say(prose(12_000))
	c.Say(prose(3000))

	assert.Len(t, model.Requests(), 6+1)
}
