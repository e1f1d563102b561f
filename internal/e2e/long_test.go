//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestTwoThousandStepsFitASmallWindow(t *testing.T) {
	t.Parallel()
	const steps, window = 2000, 32_000
	said := func(step int) string { return fmt.Sprintf("%d %s", step, strings.Repeat("word ", 300)) }
	var summaries atomic.Int32
	var interrupted atomic.Bool
	halfWay := make(chan struct{})
	// The model knows where it is from its own last reply alone, which compaction must keep.
	script := func(r scripted.Request) scripted.Response {
		if len(r.Tools) == 0 {
			summaries.Add(1)
			return scripted.Text("Counting, as asked.")
		}
		step := 1
		for _, m := range r.Messages {
			if first, _, _ := strings.Cut(m.Text, " "); m.Role == scripted.RoleAssistant {
				last, _ := strconv.Atoi(first)
				step = last + 1
			}
		}
		response := scripted.Call("Read", map[string]any{"file_path": "note"})
		if response.Text, response.Reasoning = said(step), "counting"; step == steps {
			response.Calls = nil
		} else if step == steps/2 && !interrupted.Swap(true) {
			close(halfWay)
			response.Hold = make(chan struct{})
		}
		return response
	}
	i := instance.New(t).Start()
	model := scripted.Start(t, script, scripted.WithContextWindow(window), scripted.Unrecorded())
	for _, api := range []provider.API{provider.Anthropic, provider.Google} {
		i.Call(http.MethodPost, "/providers", contract.NewProvider{
			Name: string(api), API: string(api), BaseURL: model.URL(api), APIKey: "key", Models: []contract.Model{{ID: scripted.DefaultModel, ContextWindow: window}},
		}, nil)
	}
	i.WithoutChores()
	i.Set(map[string]any{"maxSteps": steps})
	c := i.Converse(contract.NewConversation{Model: "anthropic/" + scripted.DefaultModel})
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "note"), []byte("A note.\n"), 0o600))
	c.Send("Count.")
	select {
	case <-halfWay:
	case <-i.Context.Done():
		t.Fatal("the model was never asked for the middle step")
	}
	i.Call(http.MethodPatch, c.Path(""), map[string]any{"model": "google/" + scripted.DefaultModel}, nil)
	i.Kill()
	i.Start()
	c.Await("idle")

	var replies []contract.Message
	for cursor := new(""); cursor != nil; {
		var page contract.List[contract.Message]
		i.Call(http.MethodGet, c.Path("/messages?limit=5000&cursor="+*cursor), nil, &page)
		for _, m := range page.Items {
			if require.False(t, m.IsError, m.Text); m.Role == "assistant" {
				replies = append(replies, m)
			}
		}
		cursor = page.Next
	}
	require.Len(t, replies, steps)
	for n, reply := range replies {
		require.Equal(t, said(n+1), reply.Text)
	}
	assert.Equal(t, [2]string{"anthropic/" + scripted.DefaultModel, "google/" + scripted.DefaultModel}, [2]string{replies[0].Model, replies[steps-1].Model})
	assert.Greater(t, summaries.Load(), int32(30))
}
