//go:build linux

package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/vault"
	"github.com/elowend/elowen/plugins/mcp"
	"github.com/elowend/elowen/plugins/sdk"
)

// authority is an MCP server with its OAuth server, whose refresh tokens work once.
type authority struct {
	*httptest.Server

	mu                  sync.Mutex
	redirect, challenge string
	issued, refreshes   int
	accepted            string
	revoked             bool
}

func newAuthority(t *testing.T) *authority {
	mux, tools := http.NewServeMux(), namer(map[string]string{"hello": `{"type":"object"}`})
	a := &authority{Server: httptest.NewServer(mux)}
	t.Cleanup(a.Close)
	serve := func(pattern string, answer func(r *http.Request) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.mu.Lock()
			defer a.mu.Unlock()
			status, body := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			assert.NoError(t, json.NewEncoder(w).Encode(body))
		})
	}
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		admitted := a.accepted != "" && r.Header.Get("Authorization") == "Bearer "+a.accepted
		a.mu.Unlock()
		if admitted {
			tools.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+a.URL+`/about", scope="greet"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	serve("GET /about", func(*http.Request) (int, any) {
		return http.StatusOK, map[string]any{"resource": a.URL + "/mcp", "authorization_servers": []string{a.URL + "/tenant"}}
	})
	serve("GET /.well-known/oauth-authorization-server/tenant", func(*http.Request) (int, any) {
		return http.StatusOK, map[string]any{
			"issuer": a.URL + "/tenant", "authorization_endpoint": a.URL + "/authorize", "token_endpoint": a.URL + "/token",
			"registration_endpoint": a.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
		}
	})
	serve("POST /register", func(r *http.Request) (int, any) {
		var client struct {
			Redirects []string `json:"redirect_uris"`
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&client))
		a.redirect = client.Redirects[0]
		return http.StatusCreated, map[string]any{"client_id": "client", "client_secret": "secret"}
	})
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		assert.Equal(t, []string{"greet", a.redirect, a.URL + "/mcp"}, []string{r.FormValue("scope"), r.FormValue("redirect_uri"), r.FormValue("resource")})
		a.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, a.redirect+"?code=code&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	serve("POST /token", a.token)
	return a
}

func (a *authority) token(r *http.Request) (int, any) {
	id, secret, _ := r.BasicAuth()
	valid := r.FormValue("code") == "code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.challenge && r.FormValue("redirect_uri") == a.redirect
	if r.FormValue("grant_type") == "refresh_token" {
		a.refreshes++
		valid = r.FormValue("refresh_token") == fmt.Sprint("refresh-", a.issued)
	}
	if !valid || a.revoked || id != "client" || secret != "secret" || r.FormValue("resource") != a.URL+"/mcp" {
		return http.StatusBadRequest, map[string]string{"error": "invalid_grant"}
	}
	a.issued++
	a.accepted = fmt.Sprint("access-", a.issued)
	return http.StatusOK, map[string]any{"access_token": a.accepted, "refresh_token": fmt.Sprint("refresh-", a.issued), "token_type": "Bearer", "expires_in": 3600}
}

func (a *authority) with(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func visit(t *testing.T, address string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	return response
}

func TestALoginIsOneAccountsAndTwoProcessesRefreshItOnce(t *testing.T) {
	i := start(t)
	a := newAuthority(t)
	assert.Equal(t, "needed", add(i, mcp.Definition{Name: "greeter", URL: a.URL + "/mcp"}, mcp.Secrets{}).Login)
	var login mcp.Login
	i.Call(http.MethodPost, servers+"/greeter/login", nil, &login)
	for _, want := range []string{"is logged in to greeter", "unknown, used or expired"} {
		response := visit(t, login.URL)
		page, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Contains(t, string(page), want)
	}
	c := i.Converse(contract.NewConversation{Yolo: true})
	assert.Equal(t, "hello", call(c, "mcp__greeter__hello {}").Text)
	ada := i.LogIn(i.AddUser(contract.NewUser{Username: "ada", Tools: []string{"*"}}).Username)
	assert.Contains(t, call(ada.Converse(contract.NewConversation{Yolo: true}), "mcp__greeter__hello {}").Text, "elowen mcp login greeter")

	a.with(func() { a.accepted = "" })
	assert.Equal(t, "hello", call(c, "mcp__greeter__hello {}").Text, "a refused token is renewed")

	var id string
	require.NoError(t, i.OpenStore().PluginData.Schema("mcp").Get(t.Context(), "SELECT id FROM {schema}.servers").Scan(&id))
	var logs [2]instance.Log
	var gates []io.Closer
	var processes []*exec.Cmd
	for n := range logs {
		process := exec.CommandContext(t.Context(), instance.SandboxCommand(t)[0], i.DatabaseURL, "login/"+id, "access-2")
		process.Env, process.Stdout, process.Stderr = append(os.Environ(), refresherHome+"="+string(i.Home)), &logs[n], &logs[n]
		gate, err := process.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, process.Start())
		require.NoError(t, logs[n].Await(i.Context, "\n"))
		gates, processes = append(gates, gate), append(processes, process)
	}
	for _, gate := range gates {
		require.NoError(t, gate.Close())
	}
	for n, process := range processes {
		require.NoError(t, process.Wait(), logs[n].String())
		assert.Equal(t, "wants the lock\naccess-3\n", logs[n].String())
	}
	assert.Equal(t, "hello", call(c, "mcp__greeter__hello {}").Text)
	a.with(func() { assert.Equal(t, 2, a.refreshes, "once by the daemon, and once by the two") })

	a.with(func() { a.accepted, a.revoked = "", true })
	assert.Contains(t, call(c, "mcp__greeter__hello {}").Text, "elowen mcp login greeter")
	var listed contract.List[mcp.Server]
	i.Call(http.MethodGet, servers, nil, &listed)
	assert.Equal(t, "needed", listed.Items[0].Login)
}

const refresherHome = "ELOWEN_TEST_REFRESHER"

// refresher stands in for the plugin, to get its bag. It holds back before the
// lock, so that both processes have read the stale token by then.
type refresher struct{ sdk.Secrets }

func (*refresher) Manifest() sdk.Manifest { return sdk.Manifest{Name: "mcp"} }

func (r *refresher) Register(host sdk.Host) error {
	r.Secrets = host.Secrets("1")
	return nil
}

func (r *refresher) Lock(ctx context.Context, key string, fn func(context.Context) error) error {
	fmt.Println("wants the lock")
	_, _ = io.ReadAll(os.Stdin)
	return r.Secrets.Lock(ctx, key, fn)
}

// refreshToken is a process of its own, with a database, a key and a stale token as arguments.
func refreshToken(dir string) {
	ctx, bag := context.Background(), new(refresher)
	database, err := db.Open(ctx, db.Config{URL: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	records := store.New(database)
	secrets, err := vault.Open(ctx, home.Dir(dir).VaultKeyFile(), records.Secrets)
	if err != nil {
		log.Fatal(err)
	}
	pluginhost.Load([]sdk.Plugin{bag}, pluginhost.Services{Logger: slog.Default(), Settings: pluginhost.Settings{Store: records, Vault: secrets}})
	token, err := mcp.AccessToken(ctx, bag, os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(token)
}
