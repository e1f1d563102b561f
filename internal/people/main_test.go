package people_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestMain(m *testing.M) { instance.Main(m) }

type args = map[string]any

const password = "a long password"

var (
	everything = []string{"*"}
	yolo       = contract.NewConversation{Yolo: true}
)

// team is an instance as its first administrator sees it.
type team struct {
	*instance.Instance
	workspace string
}

func newTeam(t *testing.T, plugins ...sdk.Plugin) *team {
	i := instance.New(t).StartInProcess(plugins...)
	var projects contract.List[contract.Project]
	i.Call(http.MethodGet, "/projects", nil, &projects)
	return &team{i, projects.Items[0].ID}
}

func (m *team) add(user contract.NewUser) (created contract.User) {
	m.T.Helper()
	m.Call(http.MethodPost, "/users", user, &created)
	return created
}

// member adds a person to the workspace, and logs them in.
func (m *team) member(user contract.NewUser) (contract.User, *instance.Session) {
	m.T.Helper()
	if user.Password = password; user.ProjectIDs == nil && user.PresetID == "" && !user.PersonalProject {
		user.ProjectIDs = []string{m.workspace}
	}
	created := m.add(user)
	anonymous := &client.Client{URL: m.Client.URL}
	response, err := anonymous.Do(m.Context, http.MethodPost, "/auth/login", strings.NewReader(`{"username":"`+user.Username+`","password":"`+password+`"}`), nil)
	require.NoError(m.T, err)
	require.NoError(m.T, response.Body.Close())
	require.Len(m.T, response.Cookies(), 1)
	return created, &instance.Session{T: m.T, Context: m.Context, Client: &client.Client{URL: m.Client.URL, Token: response.Cookies()[0].Value}}
}

func (m *team) change(id string, change any) (changed contract.User) {
	m.T.Helper()
	m.Call(http.MethodPatch, "/users/"+id, change, &changed)
	return changed
}

func (m *team) user(id string) (user contract.User) {
	m.T.Helper()
	m.Call(http.MethodGet, "/users/"+id, nil, &user)
	return user
}

func (m *team) project(name string) string {
	var project contract.Project
	m.Call(http.MethodPost, "/projects", contract.NewProject{Name: name, Kind: "host", Path: m.T.TempDir()}, &project)
	return project.ID
}

func (m *team) number(sql string) (n int64) {
	m.T.Helper()
	require.NoError(m.T, pgtest.Connect(m.T, m.DatabaseURL).QueryRow(m.Context, sql).Scan(&n))
	return n
}

func (m *team) exec(sql string) {
	m.T.Helper()
	_, err := pgtest.Connect(m.T, m.DatabaseURL).Exec(m.Context, sql)
	require.NoError(m.T, err)
}

// hook is a plugin whose one tool, Hook, runs a test's function.
type hook func()

func (hook) Manifest() sdk.Manifest { return sdk.Manifest{Name: "hook"} }

func (h hook) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Hook", Description: "A tool of the test."}, func(context.Context, sdk.Call, struct{}) (sdk.Result, error) {
		h()
		return sdk.Result{Text: "ran"}, nil
	}))
	return nil
}

func results(messages []contract.Message) (texts []string) {
	for _, m := range messages {
		if m.Role == "tool" {
			texts = append(texts, m.Text)
		}
	}
	return texts
}
