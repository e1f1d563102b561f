package turn_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestAnImageThatTheProviderRefusesIsLeftOut(t *testing.T) {
	t.Parallel()
	i, model := start(t, func(r scripted.Request) scripted.Response {
		if bytes.Contains(r.Body, []byte(`"image/png"`)) {
			return scripted.Fail(400, "Could not process image")
		}
		return scripted.Steps(scripted.Call("Read", args{"file_path": "a.png"}), scripted.Text("done"))(r)
	})
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	write(t, i.Home.Workspace(), "a.png", picture.String())
	c := i.Converse(yolo)

	assert.Contains(t, c.Say("look")[3].Text, "Could not process image")
	c.Say("and again")

	requests := model.Requests()
	require.Len(t, requests, 4)
	assert.Contains(t, requests[2].Last().Results[0].Text, "images were left out")
}

func TestARequestThatDoesNotFitSaysWhyItsSummaryFailed(t *testing.T) {
	t.Parallel()
	i, _ := withWindow(t, provider.Anthropic, 12_000, func(r scripted.Request) scripted.Response {
		if isSummary(r) {
			return scripted.Fail(401, "the key is revoked")
		}
		return scripted.Text("ok")
	})
	c := i.Converse(yolo)
	c.Say(prose(4000))
	c.Send(prose(6000))
	assert.Contains(t, c.Await("failed").Conversation.Failure, "the key is revoked")
}
