package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

type object = map[string]any

// start runs a daemon with a model, and a conversation that never asks.
func start(t *testing.T, script scripted.Script) (*instance.Instance, *scripted.Server, *instance.Conversation) {
	t.Helper()
	i := instance.New(t).StartInProcess()
	model := i.UseModel(provider.Anthropic, script)
	return i, model, i.Converse(contract.NewConversation{Yolo: true})
}

func agreeable() scripted.Script { return scripted.Always(scripted.Text("ok")) }

func bash(command string) scripted.Response { return scripted.Call("Bash", object{"command": command}) }

func withToken(i *instance.Instance, token string) *instance.Session {
	return &instance.Session{T: i.T, Context: i.Context, Client: &client.Client{URL: i.Client.URL, Token: token}}
}

// member adds an account that is no administrator, with a project of its own.
func member(i *instance.Instance) *instance.Session {
	i.T.Helper()
	repositories := store.New(pgtest.Connect(i.T, i.DatabaseURL))
	account, err := repositories.Accounts.Create(i.Context, accounts.Account{
		Username: "member", Models: []string{"*"}, Standing: accounts.Standing{Tools: []string{"*"}, Plugins: []string{"*"}},
	})
	require.NoError(i.T, err)
	_, err = repositories.Projects.Create(i.Context, projects.Project{Name: "theirs", Kind: "host", Path: i.T.TempDir()}, account.ID)
	require.NoError(i.T, err)
	token, err := auth.New(auth.Config{Store: repositories}).Issue(i.Context, account.ID, tokens.API, "test")
	require.NoError(i.T, err)
	return withToken(i, token)
}

// answer is a whole response.
type answer struct {
	status  int
	code    string
	body    string
	cookies []*http.Cookie
}

// raw sends exactly this body, with headers as names and values in turn. It
// checks that every refusal is a well-formed problem.
func raw(s *instance.Session, pattern, body string, headers ...string) answer {
	s.T.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	if path != "/health" && !strings.HasPrefix(path, contract.Prefix) {
		path = contract.Prefix + path
	}
	request, err := http.NewRequestWithContext(s.Context, method, s.Client.URL+path, strings.NewReader(body))
	require.NoError(s.T, err)
	if s.Client.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Client.Token)
	}
	for n := 0; n < len(headers); n += 2 {
		request.Header.Set(headers[n], headers[n+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.T, err, pattern)
	return read(s.T, response)
}

func read(t testing.TB, response *http.Response) answer {
	t.Helper()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	var problem contract.Problem
	if response.StatusCode >= http.StatusBadRequest {
		assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"))
		require.NoError(t, json.Unmarshal(data, &problem), "%s", data)
		assert.Equal(t, response.StatusCode, problem.Status)
		assert.NotEmpty(t, problem.Detail)
	}
	return answer{response.StatusCode, problem.Code, string(data), response.Cookies()}
}

func (a answer) is(t testing.TB, status int, code string, about ...any) answer {
	t.Helper()
	assert.Equal(t, []any{status, code}, []any{a.status, a.code}, "%v: %.300s", about, a.body)
	return a
}

func list[T any](s *instance.Session, path string) []T {
	s.T.Helper()
	items, err := client.All[T](s.Context, s.Client, path)
	require.NoError(s.T, err)
	return items
}

func decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(data, &value))
	return value
}
