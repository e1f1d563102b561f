package turn_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestNobodyIsAskedToApproveAnEditThatTheGuardRefuses(t *testing.T) {
	t.Parallel()
	outside := t.TempDir() + "/file"
	i, _ := start(t, scripted.Sequence(scripted.Calls(
		scripted.Call("Write", args{"file_path": outside, "content": "x"}),
		scripted.Call("Edit", args{"file_path": "client.json", "old_string": "a", "new_string": "b"}),
	), scripted.Text("done")))

	got := results(i.Converse(contract.NewConversation{WorkDir: string(i.Home)}).Say("go"))

	require.Len(t, got, 2)
	assert.Contains(t, got[0].Text, "outside the directories")
	assert.Contains(t, got[1].Text, "protected")
	assert.NoFileExists(t, outside)
}

func TestASendThatNoKeyCanServeIsRefusedWithTheFix(t *testing.T) {
	t.Parallel()
	i, _ := start(t, scripted.Always(scripted.Text("first")))
	c := i.Converse(contract.NewConversation{Model: "anthropic/" + scripted.DefaultModel})
	var providers contract.List[contract.Provider]
	i.Call(http.MethodGet, "/providers", nil, &providers)
	account := "/providers/anthropic/accounts/" + providers.Items[0].Accounts[0].ID
	refusal := func() string {
		problem := c.Refused(http.MethodPost, c.Path("/messages"), contract.NewMessage{Text: "go"})
		assert.Equal(t, "provider_unusable", problem.Code)
		return problem.Detail
	}

	i.Call(http.MethodPatch, account, args{"paused": true}, nil)
	assert.Contains(t, refusal(), "elowen provider account resume anthropic")
	i.Call(http.MethodDelete, account, nil, nil)
	assert.Contains(t, refusal(), "elowen provider account add anthropic")

	i.UseModel(provider.Google, scripted.Always(scripted.Text("fallback")))
	i.Set(args{"fallbackModels": []string{"google/" + scripted.DefaultModel}})
	assert.Equal(t, []string{"user: go", "assistant: fallback"}, outline(c.Say("go")))
}
