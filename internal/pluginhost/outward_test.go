package pluginhost_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestNetworkFollowsTheAllowList(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") }))
	defer server.Close()
	p := named("caller", nil, sdk.CanUseNetwork)
	i, address := running(t, p), server.Listener.Addr().String()
	network := must(p.Network())

	i.Set(object{"networkAllow": address})
	response, err := network.Client().Get(server.URL)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, "served", string(must(io.ReadAll(response.Body))))
	require.NoError(t, must(network.Dial(i.Context, "tcp", address)).Close())

	i.Set(object{"networkAllow": ""})
	_, err = network.Dial(i.Context, "tcp", address)
	require.ErrorIs(t, err, sdk.ErrAddressRefused)
}

func TestInferenceIsAdmittedBilledAndLogged(t *testing.T) {
	t.Parallel()
	p := named("asker", nil, sdk.CanInfer, sdk.CanUseDB)
	i := running(t, p)
	ctx, inference, prompt := i.Context, must(p.Inference()), sdk.Prompt{Text: "Well?"}
	with := i.AddUser(contract.NewUser{Username: "with", Plugins: []string{"asker"}})
	without := i.AddUser(contract.NewUser{Username: "without", Plugins: []string{"files"}})

	down := i.UseModel(provider.OpenAIChat, scripted.Always(scripted.Fail(http.StatusServiceUnavailable, "down")))
	i.Set(object{"fallbackModels": []string{"anthropic/" + scripted.DefaultModel}, "retry": object{"maxAttempts": 2, "baseDelayMs": 0}})
	assert.Equal(t, "ok", must(inference.Ask(ctx, with.ID, prompt)))
	assert.Len(t, down.Requests(), 2)
	_, err := inference.Ask(ctx, without.ID, prompt)
	require.ErrorIs(t, err, sdk.ErrNotGranted)

	own := scripted.Start(t, scripted.InOrder(scripted.Text("mine"), scripted.Text(" "), scripted.Fail(http.StatusServiceUnavailable, "down")))
	at := sdk.Endpoint{Type: "openai-chat", BaseURL: own.URL(provider.OpenAIChat), Key: "its-own-key", Model: "gpt-5"}
	assert.Equal(t, "mine", must(inference.AskAt(ctx, with.ID, at, prompt)))
	assert.Equal(t, "its-own-key", own.Requests()[0].Key)
	_, err = inference.AskAt(ctx, with.ID, at, prompt)
	require.ErrorContains(t, err, "no text")
	_, err = inference.AskAt(ctx, with.ID, at, prompt)
	require.ErrorContains(t, err, "down")
	i.Call(http.MethodPatch, "/users/"+with.ID, object{"monthlyCap": 1}, nil)
	_, err = inference.AskAt(ctx, with.ID, at, prompt)
	require.ErrorContains(t, err, "spend cap")
	assert.Len(t, own.Requests(), 3, "one attempt each, and none past the cap")

	var billed, logged int
	require.NoError(t, must(p.DB()).Get(ctx, `SELECT (SELECT count(*) FROM usage_receipts WHERE purpose = 'inference' AND cost > 0),
		(SELECT count(*) FROM requests WHERE purpose = 'inference')`).Scan(&billed, &logged))
	assert.Equal(t, [2]int{3, 6}, [2]int{billed, logged})
}

func TestProvidersAreDeclaredOrNamedInSettings(t *testing.T) {
	t.Parallel()
	declaring, naming := named("declaring", nil, sdk.CanUseProviders), named("naming", nil)
	naming.manifest.Settings = []sdk.Setting{
		{Name: "painter", Type: sdk.SettingText, NamesProvider: true, Default: "openai-chat"}, {Name: "word", Type: sdk.SettingText, Default: "anthropic"},
	}
	i := running(t, declaring, naming)
	i.UseModel(provider.OpenAIChat, nil)
	all := []sdk.Provider{{ID: "anthropic", Label: "Anthropic", Type: "anthropic"}, {ID: "openai-chat", Label: "openai-chat", Type: "openai-chat"}}
	assert.Equal(t, all, must(must(declaring.Providers()).List(i.Context)))
	assert.Equal(t, all[1:], must(must(naming.Providers()).List(i.Context)))
	_, err := must(naming.Providers()).Image(i.Context, nil, sdk.ImageRequest{Provider: "anthropic", Prompt: "A cat"})
	require.ErrorIs(t, err, sdk.ErrNoCapability)
}
