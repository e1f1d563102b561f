package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

type object = map[string]any

// serve returns a host that may reach a server, and that server's URL.
func serve(t *testing.T, handler http.Handler) (*plugintest.Host, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	host := plugintest.Start(t)
	host.Set(object{"networkAllow": server.Listener.Addr().String()})
	return host, server.URL
}

func TestFetching(t *testing.T) {
	t.Parallel()
	prose := strings.Repeat("<p>"+strings.Repeat("Tea is steeped in water, and then it is drunk. ", 8)+"</p>", 4)
	pages := map[string][2]string{
		"/docs/tea": {"text/html", `<title>Tea</title><script>track()</script><nav><a href="/">Menu</a></nav><article><h2>Brewing</h2>` + prose +
			`<p>See <a href="pots">the pots</a>, café.<img src="data:image/png;base64,AAAA"></p><pre><code class="language-go">a := b &lt; c</code></pre></article>`},
		"/table":  {"TEXT/HTML; charset=ISO-8859-2", "<base href=/shop/><table><tr><th>Town<tr><td><a href=p>Plze\xf2</a></table>"},
		"/meta":   {"text/html", "<meta charset=shift_jis><p>\x82\xa8\x92\x83"},
		"/json":   {"application/json", "\uFEFF{\"a\": \"<b>é</b>\"}"},
		"/utf16":  {"text/plain", "\xff\xfeh\x00i\x00"},
		"/binary": {"application/pdf", "%PDF-1.7\x00"},
		"/app":    {"text/html", "<div id=root></div>"},
		"/deep":   {"text/html", strings.Repeat("<div>", 100_000)},
	}
	host, site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page, found := pages[r.URL.Path]; {
		case found:
			w.Header().Set("Content-Type", page[0])
			_, _ = io.WriteString(w, page[1])
		case r.URL.Path == "/moved":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case r.URL.Path == "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("and on\n", 10_000))
			}
		default:
			http.Error(w, "no such tea", http.StatusNotFound)
		}
	}))
	fetch := func(path string) plugintest.Result { return host.Call("WebFetch", object{"url": site + path}) }

	article := fetch("/moved?to=/docs/tea").Text
	for _, want := range []string{"# Tea\n", "## Brewing", "[the pots](" + site + "/docs/pots), café.", "```go\na := b < c\n```", "Redirected to " + site + "/docs/tea"} {
		assert.Contains(t, article, want)
	}
	assert.NotRegexp(t, "Menu|track|base64", article)
	assert.Contains(t, host.Call("WebFetch", object{"url": site + "/docs/tea", "whole": true}).Text, "[Menu]")
	assert.Equal(t, `{"a": "<b>é</b>"}`, fetch("/json").Text)
	for path, want := range map[string]string{
		"/table": "| [Plzeň](" + site + "/shop/p) |", "/meta": "お茶", "/utf16": "hi", "/app": "may need JavaScript", "/endless": "Only the first 5 MiB",
	} {
		result := fetch(path)
		assert.Contains(t, result.Text, want)
		assert.False(t, result.IsError, path)
	}
	for path, want := range map[string]string{
		"/binary": "application/pdf, which is not text", "/absent": "404 Not Found\n\nno such tea", "/deep": "cannot be read",
		"/moved?to=file:///notes.txt": "unsupported protocol",
	} {
		result := fetch(path)
		assert.Contains(t, result.Text, want)
		assert.True(t, result.IsError, path)
	}
	assert.Contains(t, host.Call("WebFetch", object{"url": "file:///notes.txt"}).Text, "not an http:// or https:// URL")
	host.Set(object{"networkAllow": ""})
	assert.Contains(t, fetch("/json").Text, "is not public; an administrator can list it")
}

func TestAFetchAsksFirst(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was fetched") }))
	defer server.Close()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, scripted.Sequence(scripted.Call("WebFetch", object{"url": server.URL})))
	i.Set(object{"networkAllow": server.Listener.Addr().String()})
	c := i.Converse(contract.NewConversation{})
	c.Send("Fetch it.")
	assert.Len(t, c.Await("waiting").Waits, 1)
	assert.NotContains(t, model.Requests()[0].ToolNames(), "WebFetch", "it is deferred")
}

// searchServices refuses what SearXNG, Brave and Tavily refuse.
func searchServices() http.Handler {
	const key, query = "right-key", "tea & cake"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /searx/search", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("format") != "json":
			_, _ = io.WriteString(w, "<html>")
		case r.FormValue("q") != query:
			_, _ = io.WriteString(w, `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`)
		default:
			_, _ = io.WriteString(w, `{"results":[{"title":"Tea & cake","url":"https://tea.example/","content":"Hot\n tea"},{"title":"Too many"}],"unresponsive_engines":[]}`)
		}
	})
	mux.HandleFunc("GET /html-only/search", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	mux.HandleFunc("GET /res/v1/web/search", func(w http.ResponseWriter, r *http.Request) {
		switch token := r.Header.Get("X-Subscription-Token"); {
		case token != key || r.Header.Get("Accept") != "application/json" || r.FormValue("count") != "1":
			http.Error(w, fmt.Sprintf(`{"type":"ErrorResponse","error":{"code":"SUBSCRIPTION_TOKEN_INVALID","detail":%q}}`, token), http.StatusUnprocessableEntity)
		case r.FormValue("q") != query:
			_, _ = io.WriteString(w, `{"type":"search"}`)
		default:
			_, _ = io.WriteString(w, `{"type":"search","web":{"results":[{"title":"Tea &amp; cake","url":"https://tea.example/","description":"Hot <strong>tea</strong>"}]}}`)
		}
	})
	mux.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Query string `json:"query"`
			Max   int    `json:"max_results"`
		}
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, `{"detail":{"error":"Unauthorized: missing or invalid API key."}}`, http.StatusUnauthorized)
		case r.Header.Get("Content-Type") != "application/json" || decoder.Decode(&body) != nil || body.Query != query || body.Max != 1:
			http.Error(w, `{"detail":{"error":"Invalid request."}}`, http.StatusBadRequest)
		default:
			_, _ = io.WriteString(w, `{"results":[{"title":"Tea & cake","url":"https://tea.example/","content":"Hot tea","score":0.8}]}`)
		}
	})
	return mux
}

func TestSearching(t *testing.T) {
	t.Parallel()
	host, site := serve(t, searchServices())
	assert.Contains(t, host.Call("WebSearch", object{"query": "tea"}).Text, "no search service is set up")
	const found = "1. Tea & cake\nhttps://tea.example/\nHot tea"
	for _, c := range []struct{ service, path, key, query, want string }{
		{"brave", "", "", "tea", "needs the setting searchKey of the plugin web"},
		{"bing", "", "", "tea", `searxng, brave or tavily, not "bing"`},
		{"SearXNG", "/searx/", "", "tea & cake", found},
		{"searxng", "/searx/search", "", "other", "engines failed: [[google CAPTCHA]]"},
		{"searxng", "/html-only", "", "tea", "json under search.formats"},
		{"brave", "", "right-key", "tea & cake", found},
		{"brave", "", "right-key", "other", "Nothing was found."},
		{"brave", "", "wrong-key", "tea", `"detail":"[key]"}}`},
		{"tavily", "", "right-key", "tea & cake", found},
		{"tavily", "", "wrong-key", "tea", `invalid API key."}}`},
	} {
		host.Configure("web", object{"search": c.service, "searchUrl": site + c.path, "searchKey": c.key})
		got := strings.TrimSpace(host.Call("WebSearch", object{"query": c.query, "count": 1}).Text)
		assert.True(t, strings.HasSuffix(got, c.want), "%v: %s", c, got)
	}
}
