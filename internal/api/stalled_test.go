package api_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

// talker has a tool that shows each text it is sent as progress.
type talker chan string

func (talker) Manifest() sdk.Manifest { return sdk.Manifest{Name: "talker"} }

func (texts talker) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Talk", Description: "Talks."}, func(_ context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
		for text := range texts {
			call.Progress(text)
		}
		return sdk.Result{}, nil
	}))
	return nil
}

func TestAClientThatStopsReadingIsDroppedAndSlowsNobody(t *testing.T) {
	t.Parallel()
	texts := make(talker)
	i := instance.New(t).StartInProcess(texts)
	i.UseModel(provider.Anthropic, scripted.Sequence(scripted.Call("Talk", nil), scripted.Text("done")))
	c := i.Converse(contract.NewConversation{Yolo: true})
	stalled, reading := c.Follow(c.Path("/events"), ""), c.Follow(c.Path("/events"), "")
	lastID := stalled.Until(nil, contract.EventSnapshot).ID
	c.Send("go")

	for range 48 { // more than the queue and the sockets hold together
		texts <- strings.Repeat("x", 1<<20)
		reading.Until(nil, contract.EventToolOutput)
	}
	close(texts)
	reading.Until(nil, contract.EventTurn)

	for event, err := stalled.Next(); err == nil; event, err = stalled.Next() {
		require.NotEqual(t, contract.EventTurn, event.Name, "the stream went on")
		if event.ID != "" {
			lastID = event.ID
		}
	}
	c.Follow(c.Path("/events"), lastID).Until(nil, contract.EventTurn)
}
