//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// everyReply calls each GET route that the daemon describes, other than streams.
func everyReply(i *instance.Instance, ids *strings.Replacer) map[string]string {
	i.T.Helper()
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	i.Call(http.MethodGet, "/openapi.json", nil, &document)
	replies := map[string]string{}
	for path, operations := range document.Paths {
		if operations["get"] == nil || strings.HasSuffix(path, "/events") || strings.Contains(path, "/auth/sso/") {
			continue
		}
		response, err := i.Client.Do(i.Context, http.MethodGet, ids.Replace(path), nil, nil)
		require.NoError(i.T, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(i.T, err)
		require.NoError(i.T, response.Body.Close())
		replies[path] = string(body)
	}
	return replies
}

func TestNoKindOfSecretIsInTheDatabaseTheLogAReplyOrAToolsEnvironment(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	model := scripted.Start(t, scripted.Sequence(bashCall("env"), scripted.Text("done")))
	i.Call(http.MethodPost, "/providers", contract.NewProvider{
		Name: "p", API: "anthropic", BaseURL: model.URL(provider.Anthropic), Models: []contract.Model{{ID: "m", ContextWindow: 100_000}},
		APIKey: "first-secret-key", Headers: map[string]string{"X-Gateway": "secret-header"},
	}, nil)
	i.WithoutChores()
	i.Call(http.MethodPost, "/providers/p/accounts", contract.NewProviderAccount{Label: "spare", APIKey: "second-secret-key"}, nil)
	i.Call(http.MethodPost, "/users", contract.NewUser{Username: "ada", Password: "secret password", PersonalProject: true}, nil)
	var shownOnce struct{ Secret, Token string }
	i.Call(http.MethodPost, "/auth/totp", nil, &shownOnce)
	i.Call(http.MethodPost, "/auth/tokens", map[string]string{"name": "script"}, &shownOnce)
	i.Call(http.MethodPost, "/vault/rotate", nil, nil)
	keys, err := os.ReadFile(i.Home.VaultKeyFile())
	require.NoError(t, err)
	c := i.Converse(contract.NewConversation{Yolo: true})
	require.Contains(t, c.Say("go")[2].Text, "PATH=")
	require.Equal(t, "secret-header", model.Requests()[0].Header.Get("X-Gateway"))

	places := everyReply(i, strings.NewReplacer("/users/{id}", "/users/2", "{id}", c.ID, "{name}", "files"))
	require.Contains(t, places["/api/v1/audit"], "provider.save")
	places["the database"], places["the log"] = everyRow(i), i.Log.String()
	places["a refusal"] = i.Refused(http.MethodPost, "/providers", map[string]any{"name": 7, "apiKey": "first-secret-key"}).Detail
	for place, text := range places {
		for _, secret := range append(strings.Fields(string(keys)),
			"first-secret-key", "second-secret-key", "secret-header", "secret password", shownOnce.Secret, shownOnce.Token,
		) {
			for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), base64.RawStdEncoding.EncodeToString([]byte(secret))} {
				assert.False(t, strings.Contains(text, form), "%s holds %q", place, secret)
			}
		}
	}
}

func TestAWrongVaultKeyAndCorruptSettingsAreShownAndDestroyNothing(t *testing.T) {
	t.Parallel()
	i, model, c := serveScript(t, scripted.Always(scripted.Text("ok")))
	right, err := os.ReadFile(i.Home.VaultKeyFile())
	require.NoError(t, err)
	database := pgtest.Connect(t, i.DatabaseURL)
	stored := func() (text string) {
		require.NoError(t, database.QueryRow(i.Context, "SELECT (SELECT document FROM settings) || (SELECT string_agg(s::text, '') FROM secrets s)").Scan(&text))
		return text
	}
	i.Stop()
	wrong := []byte(strings.Repeat("12", 32))
	require.NoError(t, os.WriteFile(i.Home.VaultKeyFile(), wrong, 0o600))
	_, err = database.Exec(i.Context, `UPDATE settings SET document = '{"maxSteps": 9, "ssoNewPersonalProject": tru'`)
	require.NoError(t, err)
	before := stored()

	i.Start()

	var health contract.Health
	i.Call(http.MethodGet, "/health", nil, &health)
	require.Len(t, health.Problems, 2)
	assert.Contains(t, health.Problems[0], "is not the one that the secrets were encrypted with")
	assert.Contains(t, health.Problems[1], "stored settings cannot be read")
	assert.Equal(t, 1, i.Run(i.Command("doctor")).Code)
	var current contract.Revision
	i.Call(http.MethodGet, "/settings", nil, &current)
	assert.Equal(t, "settings_unreadable", i.Refused(http.MethodPatch, "/settings", map[string]any{"revision": current.Revision, "values": map[string]any{}}).Code)
	assert.Equal(t, "vault_key_wrong", i.Refused(http.MethodPost, "/providers/anthropic/accounts", contract.NewProviderAccount{Label: "l", APIKey: "k"}).Code)
	assert.Contains(t, i.Refused(http.MethodPost, "/providers/anthropic/test", nil).Detail, "vault key")
	assert.Empty(t, model.Requests())
	assert.Equal(t, before, stored())
	now, err := os.ReadFile(i.Home.VaultKeyFile())
	require.NoError(t, err)
	assert.Equal(t, wrong, now)

	i.Call(http.MethodPost, "/settings/reset", current, nil)
	require.NoError(t, os.WriteFile(i.Home.VaultKeyFile(), right, 0o600))
	crashAndRestart(i)
	assert.Equal(t, "ok", c.Say("hello")[1].Text)
}
