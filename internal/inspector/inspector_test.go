package inspector_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) { instance.Main(m) }

func list[T any](i *instance.Instance, path string) []T {
	items, err := client.All[T](i.Context, i.Client, path)
	require.NoError(i.T, err)
	return items
}

func body(i *instance.Instance, log string, number int) string {
	sent, err := i.Client.Download(i.Context, fmt.Sprintf("/requests/%s/%d/body", log, number))
	require.NoError(i.T, err)
	return string(sent)
}

func TestEveryRequestIsShownByteForByteWithWhyItsPrefixBroke(t *testing.T) {
	t.Parallel()
	for _, api := range []provider.API{provider.Anthropic, provider.OpenAIChat, provider.OpenAIResponses, provider.Google} {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			var failed atomic.Bool
			i := instance.New(t).StartInProcess()
			model := i.UseModel(api, func(r scripted.Request) scripted.Response {
				switch {
				case len(r.Tools) == 0:
					return scripted.Text("A summary.")
				case r.Replies() == 0 && strings.Contains(r.Last().Text, "first"):
					return scripted.Call("ListDir", map[string]any{"path": "."})
				case !failed.Swap(true):
					return scripted.Response{Status: 503, RetryAfter: "0"}
				}
				return scripted.Text(strings.Repeat("<ž>\x00 ", 400))
			})
			c := i.Converse(contract.NewConversation{})
			command := func(line string) {
				i.Call(http.MethodPost, "/commands", contract.CommandLine{Line: line, ConversationID: c.ID}, nil)
				c.Await("idle")
			}
			c.Say("first")
			i.Stop()
			i.StartInProcess()
			c.Say("second")
			command("/compact")
			c.Say("third")
			command("/clear")
			c.Say("fourth")
			i.Call(http.MethodPost, "/providers/"+string(api)+"/test", struct{}{}, nil)

			sent := model.Requests()
			logged := list[contract.LoggedRequest](i, "/requests/"+c.ID+"?limit=2")
			require.Len(t, logged, len(sent)-1)
			var story []string
			for n, request := range sent[:len(logged)] {
				shown := logged[len(logged)-1-n]
				assert.Equal(t, string(request.Body), body(i, c.ID, n+1))
				assert.Equal(t, len(request.Body), shown.Bytes)
				assert.Equal(t, shown.Failed, shown.Usage == nil)
				if shown.Break != nil {
					story = append(story, fmt.Sprint(shown.Purpose, shown.Break.Reasons))
				} else {
					story = append(story, fmt.Sprint(shown.Purpose, " ", shown.Failed))
				}
			}
			assert.Equal(t, []string{"turn false", "turn true", "turn false", "turn false", "compaction[compaction]", "turn[compaction]", "turn[clear]"}, story)
			assert.Equal(t, logged[4].Segments, logged[3].Shared, "a restart breaks nothing")
			assert.Equal(t, string(sent[len(sent)-1].Body), body(i, "account.1", 1), "the connection test")
			assert.Len(t, list[contract.RequestLog](i, "/requests?limit=1"), 2)

			var page contract.List[contract.RequestSegment]
			i.Call(http.MethodGet, "/requests/"+c.ID+"/4/segments?maxBytes=1&from=1", nil, &page)
			require.Len(t, page.Items, 1)
			assert.Equal(t, []string{"tools", "2"}, []string{page.Items[0].Name, *page.Next})
			assert.Len(t, list[contract.RequestSegment](i, "/requests/"+c.ID+"/4/segments?maxBytes=3000"), logged[3].Segments)
			assert.Equal(t, "request_not_found", i.Refused(http.MethodGet, "/requests/"+c.ID+"/99", nil).Code)

			_, err := i.OpenStore().DB.Exec(i.Context, "DELETE FROM requests WHERE number = 2")
			require.NoError(t, err)
			for _, path := range []string{"/2", "/3/body", "/4/segments"} {
				assert.Equal(t, "request_log_broken", i.Refused(http.MethodGet, "/requests/"+c.ID+path, nil).Code, path)
			}
			assert.Equal(t, "request.read", list[contract.AuditRecord](i, "/audit")[0].Action)
		})
	}
}
