package pluginhost_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/plugintest"
)

func listed(s *instance.Session, name string) contract.Plugin {
	var list contract.List[contract.Plugin]
	s.Call(http.MethodGet, "/plugins", nil, &list)
	return list.Items[slices.IndexFunc(list.Items, func(p contract.Plugin) bool { return p.Name == name })]
}

func post(t *testing.T, url, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestAllThatAPluginOffersComesAndGoesWithIt(t *testing.T) {
	t.Parallel()
	life := make(chan string, 10)
	var tries atomic.Int32
	host := plugintest.Start(t, named("lamp", func(h sdk.Host) {
		h.AddTool(saying("Shine", "bright"))
		h.AddPlacePrompt(func(_ context.Context, place sdk.Place) string { return "A lamp stands in " + place.WorkDir })
		h.AddCommand(sdk.SlashCommand{Name: "lamp", Usage: "text", Run: func(_ context.Context, place sdk.Place, text string) (sdk.CommandResult, error) {
			return sdk.CommandResult{Text: place.Sender.Name + ": " + text, Prompt: "Light " + text}, nil
		}})
		h.AddCommand(sdk.SlashCommand{Name: "help", Run: func(context.Context, sdk.Place, string) (sdk.CommandResult, error) { panic("taken") }})
		h.AddWebhook("POST /flick", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
		h.AddReconcile(func(context.Context) error {
			if tries.Add(1) == 1 {
				panic("not yet")
			}
			life <- "reconciled"
			return nil
		})
		h.AddService("glow", func(ctx context.Context) error {
			life <- "on"
			<-ctx.Done()
			life <- "off"
			return nil
		})
	}))
	next := func() string { return received(t, t.Context(), life) }
	assert.Equal(t, []string{"reconciled", "on"}, []string{next(), next()})
	assert.Equal(t, "bright", host.Call("Shine", nil).Text)
	assert.Contains(t, host.Say("hello").System, "A lamp stands in "+host.Dir)
	assert.Equal(t, "admin: up", host.Command("/LAMP up"))
	assert.Contains(t, host.Command("/help"), "/lamp text")
	var messages contract.List[contract.Message]
	host.Request(http.MethodGet, "/conversations/"+host.ConversationID+"/messages", nil, &messages)
	assert.Equal(t, "Light up", messages.Items[len(messages.Items)-2].Text)
	status, echoed := post(t, host.URL+"/hooks/lamp/flick", strings.Repeat("x", 1<<20))
	assert.Equal(t, [2]int{200, 1 << 20}, [2]int{status, len(echoed)})
	status, _ = post(t, host.URL+"/hooks/lamp/flick", strings.Repeat("x", 1<<20+1))
	assert.Equal(t, 413, status)

	host.Enable("lamp", false)
	assert.Equal(t, "off", next())
	host.Restart()
	assert.Contains(t, host.Call("Shine", nil).Text, "no tool named")
	assert.NotContains(t, host.Command("/help"), "/lamp")
	status, _ = post(t, host.URL+"/hooks/lamp/flick", "x")
	assert.Equal(t, 404, status)

	host.Enable("lamp", true)
	assert.Equal(t, []string{"reconciled", "on"}, []string{next(), next()})
	assert.Equal(t, "bright", host.Call("Shine", nil).Text)
}

func TestWhoeverEnablesAPluginIsOfferedItsGrant(t *testing.T) {
	t.Parallel()
	lamp := named("lamp", func(h sdk.Host) {
		h.AddTool(saying("Shine", "bright"))
		h.AddPage(sdk.Page{Files: fstest.MapFS{"index.html": {Data: []byte(`"lit"`)}}})
	})
	lamp.manifest.OffByDefault, lamp.manifest.Label = true, "Lamp"
	lamp.manifest.Locales = map[string]sdk.Labels{"de": {Label: "Lampe"}}
	i := running(t, lamp)
	i.Call(http.MethodPatch, "/users/1", object{"tools": []string{"Read"}, "plugins": []string{"files"}}, nil)
	assert.False(t, listed(i.Session, "lamp").Enabled)

	assert.Contains(t, i.Run(i.Command("plugin", "enable", "lamp")).Stderr, "--grant")
	assert.Nil(t, listed(i.Session, "lamp").Page)
	require.Zero(t, i.Run(i.Command("plugin", "enable", "lamp", "--grant")).Code)
	var me contract.User
	i.Call(http.MethodGet, "/users/1", nil, &me)
	assert.Equal(t, [][]string{{"Read", "Shine"}, {"files", "lamp"}}, [][]string{me.Tools, me.Plugins})
	require.Equal(t, &contract.PluginPage{Title: "Lamp", URL: "/api/v1/plugins/lamp/page/"}, listed(i.Session, "lamp").Page)
	var page string
	i.Call(http.MethodGet, "/plugins/lamp/page/", nil, &page)
	assert.Equal(t, "lit", page)

	for languages, want := range map[string]string{"fr, de-AT;q=0.8": "Lampe", "en-GB, de": "Lamp", "": "Lamp"} {
		request, _ := http.NewRequestWithContext(i.Context, http.MethodGet, i.Client.URL+"/api/v1/plugins", nil)
		request.Header = http.Header{"Authorization": {"Bearer " + i.Client.Token}, "Accept-Language": {languages}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		body, _ := io.ReadAll(response.Body)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), `"label":"`+want+`"`, languages)
	}
}

func TestAPanicAnywhereTakesNothingElseDown(t *testing.T) {
	t.Parallel()
	boom := func(context.Context) error { panic("boom") }
	ended := make(chan sdk.TurnEnd, 10)
	host := plugintest.Start(t, named("wild", func(h sdk.Host) {
		h.AddTool(toolOf("Explode", func(context.Context, sdk.Call) (string, error) { panic("boom") }))
		h.AddToolSource(func(context.Context) ([]sdk.Tool, error) { panic("boom") })
		h.AddCommandSource(func(context.Context, sdk.Place) ([]sdk.SlashCommand, error) { panic("boom") })
		h.AddPlacePrompt(func(context.Context, sdk.Place) string { panic("boom") })
		h.AddRoute("GET /boom", func(http.ResponseWriter, sdk.Request) { panic("boom") })
		h.AddWebhook("POST /boom", func(http.ResponseWriter, *http.Request) { panic("boom") })
		h.AddService("boom", boom)
		h.AddInterval("boom", time.Hour, boom)
		h.AddCheck("fuse", boom)
		h.AddHooks(sdk.Hooks{
			Wants:      func(_ context.Context, tool string) bool { return tool == "Write" },
			BeforeCall: func(context.Context, sdk.ToolUse) error { panic("boom") },
			BeforeTurn: func(context.Context, sdk.Place, string) (string, error) { panic("boom") },
			AfterTurn:  func(context.Context, sdk.Place, sdk.TurnEnd) error { panic("boom") },
		})
		h.AddHooks(sdk.Hooks{AfterCall: func(context.Context, sdk.ToolUse, *sdk.Result) error { panic("boom") }})
	}), named("calm", func(h sdk.Host) {
		h.AddTool(saying("Breathe", "in"))
		h.AddHooks(sdk.Hooks{
			BeforeTurn: func(_ context.Context, _ sdk.Place, text string) (string, error) { return "Heard " + text, nil },
			AfterTurn: func(_ context.Context, _ sdk.Place, end sdk.TurnEnd) error {
				ended <- end
				return nil
			},
		})
	}))
	assert.Contains(t, host.Say("hello").Input, "Heard hello")
	assert.Equal(t, sdk.TurnEnd{Outcome: "done", Text: "Done."}, received(t, t.Context(), ended))
	assert.Equal(t, plugintest.Result{Text: "panic: boom", IsError: true}, host.Call("Explode", nil))
	assert.Contains(t, host.Call("Write", object{"file_path": "vetoed", "content": "x"}).Text, "a hook of the plugin wild refused")
	assert.NoFileExists(t, filepath.Join(host.Dir, "vetoed"))
	assert.Equal(t, plugintest.Result{Text: "in\n\nA hook of the plugin wild failed afterwards: panic: boom"}, host.Call("Breathe", nil))
	status, _ := post(t, host.URL+"/hooks/wild/boom", "")
	assert.Equal(t, 500, status)
	assert.Contains(t, host.Command("/help"), "/clear")
	var checks contract.List[contract.Check]
	host.Request(http.MethodGet, "/checks", nil, &checks)
	warned := slices.DeleteFunc(checks.Items, func(c contract.Check) bool { return c.Detail != "panic: boom" })
	assert.Len(t, warned, 2, "its tools and its check")
}

func TestSourcedToolsFollowTheirPluginAndOneBadOneIsLeftOut(t *testing.T) {
	t.Parallel()
	var names atomic.Pointer[[]string]
	names.Store(&[]string{"First"})
	source := named("source", func(h sdk.Host) {
		h.AddToolSource(func(context.Context) (tools []sdk.Tool, _ error) {
			for _, name := range *names.Load() {
				tools = append(tools, saying(name, "I am "+name))
			}
			return tools, nil
		})
	})
	host := plugintest.Start(t, source)
	assert.Equal(t, "I am First", host.Call("First", nil).Text)
	before := source.Revision()
	names.Store(&[]string{"Read", "has space", "Second"})
	require.NoError(t, source.Changed(t.Context()))

	assert.Greater(t, source.Revision(), before)
	assert.Equal(t, "I am Second", host.Call("Second", nil).Text)
	assert.True(t, host.Call("First", nil).IsError)
	assert.NotEqual(t, "I am Read", host.Call("Read", nil).Text)
}

func TestCleanupWaitsForAPluginThatIsDisabled(t *testing.T) {
	t.Parallel()
	cleaned := make(chan string, 10)
	var refused atomic.Bool
	i := running(t, named("hoard", func(h sdk.Host) {
		h.AddProjectCleanup(func(context.Context, sdk.Project) error { return nil })
		h.AddAccountCleanup(func(_ context.Context, id string) error {
			if !refused.Swap(true) {
				return errors.New("not now")
			}
			cleaned <- id
			return nil
		})
	}))
	var project contract.Project
	dir := filepath.Join(t.TempDir(), "spare")
	require.NoError(t, os.Mkdir(dir, 0o755))
	i.Call(http.MethodPost, "/projects", object{"name": "spare", "kind": "host", "path": dir}, &project)
	leaver := i.AddUser(contract.NewUser{Username: "leaver"})
	i.Call(http.MethodPut, "/settings/plugins/hoard/state", object{"enabled": false}, nil)

	i.Call(http.MethodDelete, "/users/"+leaver.ID, nil, nil)
	blocked := i.Run(i.Command("project", "delete", "spare", "-y"))
	assert.Contains(t, blocked.Stdout+blocked.Stderr, "hoard")
	assert.Equal(t, 1, blocked.Code)

	i.Call(http.MethodPut, "/settings/plugins/hoard/state", object{"enabled": true}, nil)
	assert.Equal(t, leaver.ID, received(t, i.Context, cleaned))
}
