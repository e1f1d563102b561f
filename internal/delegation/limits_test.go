package delegation_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestListingAndContinuingStopAtTheirLimits(t *testing.T) {
	t.Parallel()
	held := newGate()
	_, _, c := start(t, cast{
		"puppet": puppet, "held": held.saying("done"), "quick": steps(noted),
		"wide": steps(calls(slices.Repeat([]scripted.Response{delegate("@held")}, 64)...), noted),
	})
	order(c, "Delegate", args{"task": "@quick"})
	c.Settle()
	c.Say("@wide")
	idle, busy := c.Children()[0].ID, c.Children()[1].ID

	assert.Equal(t, 20, strings.Count(order(c, "DelegateList", args{}).Text, "\trunning\t"))
	assert.Equal(t, 64, strings.Count(order(c, "DelegateList", args{"limit": 500}).Text, "\trunning\t"))
	assert.Contains(t, order(c, "DelegateList", args{"limit": 501}).Text, "1 to 500")
	assert.Contains(t, order(c, "DelegateContinue", args{"id": idle, "message": "@quick"}).Text, "64 sub-agents are in progress")
	assert.Contains(t, order(c, "DelegateContinue", args{"id": busy, "message": " "}).Text, "message is empty")
	assert.False(t, order(c, "DelegateContinue", args{"id": busy, "message": "@held"}).IsError, "a steer needs no room")
	order(c, "DelegateStop", args{"id": busy})
	assert.False(t, order(c, "DelegateContinue", args{"id": idle, "message": "@quick"}).IsError)
}

func TestToolsThatLeaveATypeWithNoneAreRefused(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, cast{"puppet": puppet, "child": steps(noted)})
	i.Call(http.MethodPost, "/definitions", contract.NewDefinition{Markdown: "---\nname: reader\ndescription: Reads.\ntools: Read\n---\nRead."}, nil)
	assert.Contains(t, order(c, "Delegate", args{"task": "@child", "subagent_type": "reader", "tools": []string{"Bash"}}).Text, "has none of those tools")
	assert.Empty(t, c.Children())
	assert.False(t, order(c, "Delegate", args{"task": "@child", "subagent_type": "reader", "tools": []string{"Bash", "Read"}}).IsError)
}

func TestADefinitionIsRefusedJustPastItsLimits(t *testing.T) {
	t.Parallel()
	named := func(length int) string {
		return "---\nname: " + strings.Repeat("a", length) + "\ndescription: d\n---\nprompt"
	}
	full := named(64) + strings.Repeat("x", 64<<10-len(named(64)))
	_, err := delegation.ParseDefinition([]byte(full))
	require.NoError(t, err)
	for cause, file := range map[string]string{"64 KiB": full + "x", "1 to 64": named(65), "NUL": named(1) + "\x00"} {
		_, err := delegation.ParseDefinition([]byte(file))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAChildsModelIsChosenByAForkAContinuationOrAPerson(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, cast{"puppet": puppet, "child": steps(noted)})
	other := i.UseModel(provider.Google, scripted.Always(noted))
	google := "google/" + scripted.DefaultModel
	again := func(more args) {
		more["id"], more["message"] = c.Children()[0].ID, "@child"
		require.False(t, order(c, "DelegateContinue", more).IsError)
		c.Settle()
	}
	order(c, "Delegate", args{"task": "@child", "fork": true, "model": google})
	c.Settle()
	again(args{"model": "anthropic/" + scripted.DefaultModel})
	c.Call(http.MethodPatch, c.Child(0).Path(""), args{"model": google}, nil)
	again(args{})

	assert.Len(t, other.Requests(), 2)
	assert.Len(t, model.RequestsOf("child"), 1)
}
