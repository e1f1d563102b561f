package turn_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/entries"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestInstructionsReachTheModelWithoutChangingWhatItWasSent(t *testing.T) {
	t.Parallel()
	read := scripted.Call("Read", args{"file_path": "lib/deep/file"})
	i, model := start(t, scripted.Sequence(read, read, scripted.Text("one"), scripted.Text("two"), scripted.Text("three")))
	root := i.Home.Workspace()
	write(t, root, "AGENTS.md", "\uFEFFroot rule\r\nsecond line\r\n")
	write(t, root, "CLAUDE.md", "passed over")
	write(t, root, "app/claude.md", "\xff\xfea\x00p\x00p\x00 \x00r\x00u\x00l\x00e\x00")
	nested := write(t, root, "app/lib/AGENTS.md", "lib rule")
	write(t, root, "app/lib/deep/file", "content")
	i.Call(http.MethodPatch, "/me", contract.MeChange{Instructions: "my own rule"}, nil)
	c := i.Converse(contract.NewConversation{WorkDir: root + "/app"})

	c.Say("first")
	write(t, root, "AGENTS.md", "new root rule")
	require.NoError(t, os.Remove(nested))
	c.Say("second")
	messages := c.Say("third")

	requests := model.Requests()
	requireEachExtends(t, requests)
	system := strings.Join(requests[0].System, "\n")
	for _, want := range []string{"my own rule", "\nroot rule\nsecond line\n", "app rule"} {
		assert.Contains(t, system, want)
	}
	assert.NotContains(t, system, "passed over")
	assert.NotContains(t, requests[0].Last().Text, "root rule")
	assert.Contains(t, requests[1].Last().Results[0].Text, "lib rule")
	assert.NotContains(t, requests[2].Last().Results[0].Text, "lib rule")
	assert.Contains(t, requests[3].Last().Text, "new root rule")
	assert.Contains(t, requests[3].Last().Text, "no longer apply")
	assert.NotContains(t, requests[4].Last().Text, "<instructions")
	assert.NotContains(t, strings.Join(outline(messages), "\n"), "rule", "people do not see them")
}

func TestTurnContextIsHiddenFromPeopleAndFromSearch(t *testing.T) {
	t.Parallel()
	i, model := start(t, scripted.Always(scripted.Text("an\x00swer")))
	assert.Equal(t, []string{"user: question", "assistant: an\uFFFDswer"}, outline(i.Converse(yolo).Say("question")))
	assert.Contains(t, model.Requests()[0].Last().Text, "Current date & time")

	var indexed []string
	require.NoError(t, pgtest.Connect(t, i.DatabaseURL).QueryRow(i.Context, "SELECT array_agg(body ORDER BY seq) FROM search_texts").Scan(&indexed))
	assert.Equal(t, []string{"question", "an\uFFFDswer"}, indexed)
}

func TestAConversationMovesBetweenProvidersWithARecordedReason(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	script := func(r scripted.Request) scripted.Response {
		response := scripted.Text("done")
		if r.Last().Role == scripted.RoleUser {
			response = scripted.Call("ListDir", args{"path": "."})
		}
		response.Reasoning = "thinking"
		return response
	}
	for _, api := range allFormats {
		i.UseModel(api, script)
	}
	c := i.Converse(yolo)
	for _, api := range append(allFormats[:4:4], provider.Anthropic) {
		model := string(api) + "/" + scripted.DefaultModel
		i.Call(http.MethodPatch, c.Path(""), contract.ConversationChange{Model: &model}, nil)
		messages := c.Say("go")
		assert.Equal(t, model, messages[len(messages)-1].Model)
	}

	branch, err := store.New(pgtest.Connect(t, i.DatabaseURL)).Entries.Branch(i.Context, c.ID, entries.Range{})
	require.NoError(t, err)
	var reasons []journal.SetupReason
	for _, entry := range branch {
		if setup, ok := entry.Payload.(*journal.Setup); ok {
			reasons = append(reasons, setup.Reason)
		}
	}
	assert.Equal(t, []journal.SetupReason{"start", "model", "model", "model", "model"}, reasons)
}
