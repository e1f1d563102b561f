package turn_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestAReplyThatIsStoppedEarlyCountsAgainstTheCap(t *testing.T) {
	t.Parallel()
	for _, format := range allFormats {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			i := instance.New(t).StartInProcess()
			model := i.UseModel(format, scripted.Always(scripted.Response{Text: strings.Repeat("word", 1000), Hold: make(chan struct{})}))
			var me contract.Ref
			i.Call(http.MethodGet, "/me", nil, &me)
			i.Call(http.MethodPatch, "/users/"+me.ID, args{"monthlyCap": 5000}, nil) // what 1,000 tokens of output cost
			c := i.Converse(yolo)
			stream := c.Follow(c.Path("/events"), "")
			c.Send(strings.Repeat("long", 5000))
			stream.Until(nil, contract.EventDelta)

			c.Stop()

			c.Await("idle")
			used := c.Messages()[1].Usage
			assert.Equal(t, []any{true, int64(1000)}, []any{used.Estimated, used.Output})
			assert.InEpsilon(t, model.Requests()[0].Tokens(), used.Input+used.CacheRead+used.CacheWrite, 0.25)
			var cost int64
			require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context, "SELECT cost FROM usage_receipts WHERE estimated").Scan(&cost))
			assert.Equal(t, *used.Cost, cost)
			c.Send("and again")
			assert.Contains(t, c.Await("failed").Conversation.Failure, "cap")
		})
	}
}

func TestARequestThatIsStoppedBeforeItsFirstWordIsPaidFor(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.OpenAIChat, scripted.Always(scripted.Response{Hold: make(chan struct{})}))
	c := i.Converse(yolo)
	c.Send("think")
	requests, err := model.Await(i.Context, 1)
	require.NoError(t, err)

	c.Stop()

	used := c.Await("idle").Conversation.Usage
	assert.InEpsilon(t, requests[0].Tokens(), used.Input, 0.25)
	assert.Equal(t, []int64{1, 0, used.Input}, []int64{used.Requests, used.Output, *used.Cost})
}
