package images_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

type object = map[string]any

func TestPicturesAreMadeEditedAndBilled(t *testing.T) {
	t.Parallel()
	host, service := plugintest.Start(t), scripted.Start(t, nil)
	generate := func(arguments object) string { return host.Call("GenerateImage", arguments).Text }
	assert.Contains(t, generate(object{"prompt": "A cat"}), "no provider makes images")
	var added contract.Provider
	for _, name := range []string{"openai", "openrouter"} {
		host.Request(http.MethodPost, "/providers", contract.NewProvider{Name: name, BaseURL: service.URL(provider.OpenAIChat), APIKey: name + "-key"}, &added)
	}
	spend := func() (byProvider []int64) {
		var list struct{ Items []contract.Provider }
		host.Request(http.MethodGet, "/providers", nil, &list)
		for _, each := range list.Items[1:] {
			byProvider = append(byProvider, each.Accounts[0].Spend)
		}
		return byProvider
	}

	made := generate(object{"prompt": "A cat"})
	require.Regexp(t, `use /.*image-\w+\.jpg$`, made, "the service calls it a PNG")
	path := made[strings.LastIndex(made, " ")+1:]
	cat, err := os.ReadFile(path)
	require.NoError(t, err)
	var history struct{ Items []contract.Message }
	host.Request(http.MethodGet, "/conversations/"+host.ConversationID+"/messages", nil, &history)
	shown := history.Items[len(history.Items)-2].Attachments
	require.Len(t, shown, 1)
	assert.Equal(t, "image/jpeg", shown[0].MediaType)

	generate(object{"prompt": "Add a hat", "images": []string{path}, "model": "gpt-image-1"})
	host.Configure("images", object{"provider": "openrouter"})
	generate(object{"prompt": "Add a scarf", "images": []string{path}})
	assert.Contains(t, generate(object{"prompt": scripted.NoImage}), "answered with no PNG")
	paid := []scripted.Drawing{
		{Path: "/v1/images/generations", Key: "openai-key", Model: "gpt-image-2", Prompt: "A cat"},
		{Path: "/v1/images/edits", Key: "openai-key", Model: "gpt-image-1", Prompt: "Add a hat", Inputs: [][]byte{cat}},
		{Path: "/v1/images", Key: "openrouter-key", Model: scripted.RouterImageModel, Prompt: "Add a scarf", Inputs: [][]byte{cat}},
		{Path: "/v1/images", Key: "openrouter-key", Model: scripted.RouterImageModel, Prompt: scripted.NoImage},
	}
	assert.Equal(t, paid, service.Drawn())
	assert.Equal(t, []int64{(10*5 + 1000*30) + (10*5 + 100*10 + 1000*40), 2 * 40_000}, spend())

	require.NoError(t, os.WriteFile(filepath.Join(host.Dir, "text.png"), []byte("words"), 0o600))
	for want, arguments := range map[string]object{
		"quality":                       {"quality": "high"},
		"choose from google/":           {"model": "painter"},
		"choose from chatgpt-image":     {"model": "gpt-5", "provider": "openai"},
		"there is no provider":          {"provider": "absent"},
		"makes no images":               {"provider": "anthropic"},
		"input image 1 is not a PNG, J": {"images": []string{"text.png"}},
	} {
		arguments["prompt"] = "A dog"
		assert.Contains(t, generate(arguments), want)
	}
	host.Request(http.MethodPatch, "/users/"+plugintest.AccountID, object{"monthlyCap": 1_000_000_000}, nil)
	assert.Contains(t, generate(object{"prompt": "A dog"}), "whose price is unknown")
	host.Request(http.MethodPost, "/providers/openrouter/accounts", contract.NewProviderAccount{Label: "spare", APIKey: "spare-key"}, nil)
	host.Request(http.MethodPatch, "/providers/openrouter/accounts/"+added.Accounts[0].ID, object{"paused": true}, nil)
	assert.Contains(t, generate(object{"prompt": "A dog"}), "paused")
	assert.Equal(t, paid, service.Drawn(), "nothing more was paid for")
}
