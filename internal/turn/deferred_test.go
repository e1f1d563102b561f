package turn_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestADeferredToolIsNamedUntilItIsLoadedAndOnlyIfGranted(t *testing.T) {
	t.Parallel()
	rare := func(name string) sdk.Tool {
		return tool(sdk.Spec{Name: name, Deferred: true}, func(context.Context, string) (sdk.Result, error) { return sdk.Result{Text: name + " ran"}, nil })
	}
	search := func(query string) scripted.Response { return scripted.Call("ToolSearch", args{"query": query}) }
	i, model := start(t, scripted.Steps(
		scripted.Calls(scripted.Call("RareFax", nil), search("select:RareSecret"), search("secret"), scripted.Call("RareSecret", nil)),
		search("send a TELEX"), search("select:rarefax, RareSecret"), scripted.Text("ok"),
	), rare("RareFax"), rare("RareTelex"), rare("RareSecret"))
	i.Call(http.MethodPatch, "/users/1", args{"tools": []string{"RareFax", "RareTelex"}}, nil)
	c := i.Converse(yolo)
	got := results(c.Say("go"))
	i.Stop()
	i.StartInProcess(tools{rare("RareFax"), rare("RareTelex"), rare("RareSecret")})
	c.Say("again")

	assert.Equal(t, "RareFax ran", got[0].Text, "a granted tool runs without being loaded")
	for _, refused := range got[1:4] {
		assert.True(t, refused.IsError, refused.Text)
	}
	requests := model.Requests()
	assert.Equal(t, []string{"ToolSearch"}, requests[0].ToolNames())
	assert.Contains(t, strings.Join(requests[0].System, "\n"), "RareFax, RareTelex")
	assert.NotContains(t, string(requests[0].Body), "RareSecret")
	assert.Subset(t, requests[3].ToolNames(), []string{"RareFax", "RareTelex"})
	assert.NotContains(t, requests[3].ToolNames(), "RareSecret")
	requireEachExtends(t, requests[:2])
	requireEachExtends(t, requests[3:])
}
