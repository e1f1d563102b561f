package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestSettingsChangeByRevision(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	change := func(revision int, values string) answer {
		return raw(i.Session, "PATCH /settings", fmt.Sprintf(`{"revision":%d,"values":%s}`, revision, values))
	}
	assert.Contains(t, change(1, `{"maxSteps":7}`).is(t, 200, "").body, `"revision":2`)
	change(1, `{"maxSteps":8}`).is(t, 409, "stale_revision")
	for _, values := range []string{`{"maxSteps":0}`, `{"maxSteps":"7"}`, `{"invented":1}`, `{"timezone":"Mars/Olympus"}`, `{"retry":{"maxAttempts":0}}`} {
		change(2, values).is(t, 422, "invalid_setting", values)
	}
	change(2, `{"fallbackModels":["invented"]}`).is(t, 409, "no_provider")

	i.Stop()
	assert.Contains(t, raw(i.StartInProcess().Session, "GET /settings", "").body, `"maxSteps":7`)
	assert.Contains(t, change(2, `{"maxSteps":null,"maxStreams":9}`).is(t, 200, "").body, `"maxSteps":200`)
	raw(i.Session, "POST /settings/reset", `{}`).is(t, 422, "invalid_request")
	raw(i.Session, "POST /settings/reset", `{"revision":2}`).is(t, 409, "stale_revision")
	assert.Contains(t, raw(i.Session, "POST /settings/reset", `{"revision":3}`).is(t, 200, "").body, `"maxStreams":64`)
}

func TestProvidersAndTheirAccounts(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, agreeable())
	keyInUse := func() string {
		c.Say("go")
		requests := model.Requests()
		return requests[len(requests)-1].Key
	}
	add := fmt.Sprintf(`{"name":"anthropic","api":"anthropic","baseUrl":%q,"apiKey":"key","models":[{"id":"m"}]}`, model.URL("anthropic"))
	raw(i.Session, "POST /providers", add).is(t, 409, "provider_exists")
	assert.Contains(t, raw(i.Session, "POST /providers/anthropic/test", "").is(t, 200, "").body, `"reply":"ok"`)
	assert.True(t, list[contract.Model](member(i), "/models")[0].Default)

	const accounts = "/providers/anthropic/accounts"
	var spare contract.ProviderAccount
	i.Call(http.MethodPost, accounts, contract.NewProviderAccount{Label: "spare", APIKey: "the-spare-key\r\n"}, &spare)
	first := list[contract.Provider](i.Session, "/providers")[0].Accounts[0]
	assert.Equal(t, "key-of-the-test", keyInUse())
	raw(i.Session, "PATCH "+accounts+"/"+first.ID, `{"paused":true}`).is(t, 204, "")
	assert.Equal(t, "the-spare-key", keyInUse())
	raw(i.Session, "DELETE "+accounts+"/"+spare.ID, "").is(t, 204, "")
	raw(i.Session, "DELETE "+accounts+"/"+spare.ID, "").is(t, 404, "provider_account_not_found")
	raw(i.Session, "POST /providers/anthropic/test", "").is(t, 409, "provider_unusable")
	raw(i.Session, "PATCH "+accounts+"/"+first.ID, `{"paused":false}`).is(t, 204, "")
	assert.Equal(t, "key-of-the-test", keyInUse())

	raw(i.Session, "DELETE /providers/anthropic", "").is(t, 204, "")
	raw(i.Session, "POST "+c.Path("/messages"), `{"text":"go"}`).is(t, 409, "no_provider")
	raw(i.Session, "POST /providers", add).is(t, 201, "")
	assert.Len(t, i.Converse(contract.NewConversation{}).Say("go"), 2, "a default that is gone does not block its successor")
}

func TestAConversationJoinsTheProjectOfItsDirectory(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	dir := t.TempDir()
	inner := filepath.Join(dir, "inner")
	require.NoError(t, os.Mkdir(inner, 0o755))
	create := func(name, path string) answer {
		return raw(i.Session, "POST /projects", fmt.Sprintf(`{"name":%q,"kind":"host","path":%q}`, name, path))
	}
	project := decode[contract.Project](t, []byte(create("Garden", dir).is(t, 201, "").body))
	create("garden", inner).is(t, 409, "project_exists")
	create(" ", inner).is(t, 422, "invalid_project")
	create("Absent", filepath.Join(dir, "absent")).is(t, 422, "invalid_directory")
	assert.Contains(t, list[contract.Project](i.Session, "/projects"), project)

	assert.Equal(t, project.ID, i.Converse(contract.NewConversation{WorkDir: inner}).Await("idle").Conversation.ProjectID)
	assert.Equal(t, project.Path, i.Converse(contract.NewConversation{ProjectID: project.ID}).Dir)
}

func TestALostVaultKeyIsReported(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t, agreeable())
	failed := func() (names []string) {
		for _, check := range list[contract.Check](i.Session, "/checks") {
			if check.Status == "failed" {
				names = append(names, check.Name)
			}
		}
		return names
	}
	assert.Empty(t, failed())
	i.Stop()
	require.NoError(t, os.Remove(i.Home.VaultKeyFile()))
	i.StartInProcess()
	assert.Equal(t, []string{"provider anthropic", "vault"}, failed())
}
