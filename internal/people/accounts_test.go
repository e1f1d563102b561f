package people_test

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestARefusedAccountLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Set(args{"personalProjectLimit": 0})
	in := []string{m.workspace}
	for _, c := range []struct {
		code string
		user contract.NewUser
	}{
		{"project_required", contract.NewUser{Username: "ada"}},
		{"project_required", contract.NewUser{Username: "ada", ProjectIDs: []string{}}},
		{"unknown_project", contract.NewUser{Username: "ada", ProjectIDs: []string{m.workspace, "absent"}}},
		{"personal_project_limit", contract.NewUser{Username: "ada", ProjectIDs: in, PersonalProject: true}},
		{"invalid_grants", contract.NewUser{Username: "ada", ProjectIDs: in, Tools: []string{"Read, Write"}}},
		{"invalid_grants", contract.NewUser{Username: "ada", ProjectIDs: in, Models: []string{""}}},
		{"invalid_username", contract.NewUser{Username: "аda", ProjectIDs: in}},
		{"invalid_password", contract.NewUser{Username: "ada", ProjectIDs: in, Password: "short"}},
		{"username_taken", contract.NewUser{Username: "ADMIN", ProjectIDs: in}},
		{"preset_not_found", contract.NewUser{Username: "ada", PresetID: "absent"}},
		{"invalid_chatbot", contract.NewUser{Username: "bot", Kind: "chatbot", Admin: true}},
		{"invalid_chatbot", contract.NewUser{Username: "bot", Kind: "chatbot", Password: password}},
	} {
		assert.Equal(t, c.code, m.Refused(http.MethodPost, "/users", c.user).Code)
	}
	for _, table := range []string{"accounts", "projects WHERE NOT closed", "project_members"} {
		assert.EqualValues(t, 1, m.number("SELECT count(*) FROM "+table), table)
	}
}

func TestAPersonalProjectIsManagedAndCountsAgainstALimit(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Set(args{"personalProjectLimit": 2})
	_, session := m.member(contract.NewUser{Username: "Workspace", PersonalProject: true})
	session.Call(http.MethodPost, "/projects", contract.NewProject{Name: "etc", Kind: "managed"}, nil)

	projects, err := client.All[contract.Project](m.Context, session.Client, "/projects")
	require.NoError(t, err)
	require.Len(t, projects, 2)
	assert.Equal(t, []string{"Workspace-2", "managed", "/etc-project"}, []string{projects[0].Name, projects[0].Kind, projects[1].Path})
	assert.Equal(t, "personal_project_limit", session.Refused(http.MethodPost, "/projects", contract.NewProject{Name: "third", Kind: "managed"}).Code)
	assert.Equal(t, "admin_required", session.Refused(http.MethodPost, "/projects", contract.NewProject{Name: "host", Kind: "host", Path: t.TempDir()}).Code)
}

func TestAnAdministratorAlwaysRemains(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	assert.Equal(t, "last_admin", m.Refused(http.MethodDelete, "/users/1", nil).Code)
	assert.Equal(t, "last_admin", m.Refused(http.MethodPatch, "/users/1", args{"disabled": true}).Code)
	assert.Equal(t, "last_admin", m.Refused(http.MethodPatch, "/users/1", args{"admin": false}).Code)

	second, session := m.member(contract.NewUser{Username: "second", Admin: true})
	var both sync.WaitGroup
	both.Go(func() { _ = m.Client.Call(m.Context, http.MethodPatch, "/users/"+second.ID, args{"admin": false}, nil) })
	both.Go(func() { _ = session.Client.Call(m.Context, http.MethodDelete, "/users/1", nil, nil) })
	both.Wait()
	assert.EqualValues(t, 1, m.number("SELECT count(*) FROM accounts WHERE admin"))
}

func TestAChangeNamesItsRevisionAndIsAudited(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	ada := m.add(contract.NewUser{Username: "ada", Password: password, ProjectIDs: []string{m.workspace}, MonthlyCap: new(int64(5))})
	assert.Equal(t, [][]string{{}, everything, everything}, [][]string{ada.Tools, ada.Plugins, ada.Models})

	assert.NotNil(t, m.change(ada.ID, contract.UserChange{Revision: ada.Revision, Tools: []string{"Read"}}).MonthlyCap)
	assert.Equal(t, "stale_revision", m.Refused(http.MethodPatch, "/users/"+ada.ID, contract.UserChange{Revision: ada.Revision, Tools: everything}).Code)
	assert.Equal(t, "project_required", m.Refused(http.MethodPatch, "/users/"+ada.ID, contract.UserChange{ProjectIDs: []string{}}).Code)
	assert.Nil(t, m.change(ada.ID, contract.UserChange{MonthlyCap: contract.Cap{Set: true}}).MonthlyCap)

	records, err := client.All[contract.AuditRecord](m.Context, m.Client, "/audit?limit=2")
	require.NoError(t, err)
	var lines []string
	for _, r := range records[:3] {
		lines = append(lines, strings.Join([]string{r.Actor, r.Address, r.Action, r.Subject, string(r.Detail["tools"])}, " "))
	}
	assert.Equal(t, []string{
		`admin 127.0.0.1 account.change ada ["Read"]`, `admin 127.0.0.1 account.change ada ["Read"]`, `admin 127.0.0.1 account.create ada []`,
	}, lines)
}

func TestDeletingAnAccountEndsItsWorkAndDeletesWhatItHad(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	model := m.UseModel(provider.Anthropic, scripted.Sequence(
		scripted.Call("Bash", args{"command": "seq 100000"}), scripted.Response{Text: "held", Hold: make(chan struct{})},
	))
	ada, session := m.member(contract.NewUser{Username: "ada", Admin: true, Tools: everything, ProjectIDs: []string{m.workspace}, PersonalProject: true})
	session.Call(http.MethodPost, "/auth/totp", nil, nil)
	c := session.Converse(yolo)
	c.Send("go")
	_, err := model.Await(m.Context, 2)
	require.NoError(t, err)
	outputs := m.Outputs(c)
	require.DirExists(t, outputs)
	require.EqualValues(t, 1, m.number("SELECT count(*) FROM secrets WHERE account_id IS NOT NULL"))

	m.Call(http.MethodDelete, "/users/"+ada.ID, nil, nil)

	assert.Equal(t, http.StatusUnauthorized, session.Refused(http.MethodGet, "/me", nil).Status)
	_, err = os.Stat(outputs)
	assert.ErrorIs(t, err, os.ErrNotExist)
	for _, rows := range []string{"conversations", "entries", "request_segments", "secrets WHERE account_id IS NOT NULL", "projects WHERE kind = 'managed'"} {
		assert.Zero(t, m.number("SELECT count(*) FROM "+rows), rows)
	}
	assert.Positive(t, m.number("SELECT sum(cost)::bigint FROM usage_by_origin"), "what it spent stays on the books")
}

func TestDisablingAnAccountStopsItsWork(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	model := m.UseModel(provider.Anthropic, scripted.Always(scripted.Response{Text: "held", Hold: make(chan struct{})}))
	ada, session := m.member(contract.NewUser{Username: "ada"})
	session.Converse(yolo).Send("go")
	_, err := model.Await(m.Context, 1)
	require.NoError(t, err)

	m.change(ada.ID, args{"disabled": true})

	assert.Equal(t, http.StatusUnauthorized, session.Refused(http.MethodGet, "/me", nil).Status)
	assert.Zero(t, m.number("SELECT count(*) FROM conversations WHERE status <> 'idle'"))
}
