//go:build unix

package e2e

import (
	"encoding/hex"
	"encoding/json"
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

func TestFirstBootAndTheNext(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	i.DatabaseURL = pgtest.EmptyURL(t)
	i.Start()

	assert.Regexp(t, i.Client.URL+`/\S+#elw_\w+`, i.Log.String())
	var me contract.Me
	i.Call(http.MethodGet, "/me", nil, &me)
	assert.Equal(t, []any{"admin", true, []string{"*"}}, []any{me.Username, me.Admin, me.Tools})
	c := i.Converse(contract.NewConversation{})
	assert.Equal(t, i.Home.Workspace(), c.Dir)
	assert.Contains(t, i.Refused(http.MethodPost, c.Path("/messages"), contract.NewMessage{Text: "hi"}).Detail, "elowen provider add")

	token := i.Client.Token
	require.NoError(t, os.Chmod(i.Home.ClientFile(), 0o644))
	i.Env = []string{"OPENAI_API_KEY=made-up-key"} // adopted, and never sent
	crashAndRestart(i)
	assert.Equal(t, token, i.Client.Token)
	assert.Contains(t, i.Process.Log.String(), "Adopted OPENAI_API_KEY")
	assert.NotContains(t, i.Log.String(), "made-up-key")
	assert.NotContains(t, i.Process.Log.String(), "elw_")
	for _, path := range []string{i.Home.ClientFile(), i.Home.VaultKeyFile()} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), path)
	}

	require.NoError(t, os.WriteFile(i.Home.ClientFile(), []byte("{damaged"), 0o600))
	i.Env = []string{"GEMINI_API_KEY=another-made-up-key"}
	crashAndRestart(i)
	var providers contract.List[contract.Provider]
	i.Call(http.MethodGet, "/providers", nil, &providers)
	require.Len(t, providers.Items, 1, "a key is adopted only when there is no provider")
	assert.Equal(t, "openai", providers.Items[0].Name)
}

// everyRow is the whole database as text.
func everyRow(i *instance.Instance) string {
	i.T.Helper()
	database := pgtest.Connect(i.T, i.DatabaseURL)
	var query, rows string
	require.NoError(i.T, database.QueryRow(i.Context,
		`SELECT string_agg(format('SELECT t::text FROM %I t', tablename), ' UNION ALL ') FROM pg_tables WHERE schemaname = 'public'`).Scan(&query))
	require.NoError(i.T, database.QueryRow(i.Context, `SELECT string_agg(t, '') FROM (`+query+`) every`).Scan(&rows))
	return rows
}

func TestSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	const key = "key-of-the-test"
	i, _, c := serveScript(t, scripted.Sequence(bashCall("env"), scripted.Fail(http.StatusUnauthorized, "no such key: "+key)))
	i.Env = []string{"ANTHROPIC_API_KEY=" + key, "ELOWEN_TOKEN=" + i.Client.Token}
	crashAndRestart(i)
	c.Send("go")
	c.Await("failed")

	places := map[string]string{"the database": everyRow(i), "the log": i.Log.String()}
	for _, path := range []string{"/health", "/providers", "/models", "/checks", "/settings", c.Path(""), c.Path("/messages")} {
		var reply json.RawMessage
		i.Call(http.MethodGet, path, nil, &reply)
		places[path] = string(reply)
	}
	require.Contains(t, places["the database"], "TERM=dumb")
	require.Contains(t, c.Messages()[2].Text, "TERM=dumb")
	assert.NotContains(t, c.Messages()[2].Text, "ELOWEN_DATABASE_URL")
	for place, text := range places {
		for _, secret := range []string{key, i.Client.Token, i.DatabaseURL} {
			assert.False(t, strings.Contains(text, secret) || strings.Contains(text, hex.EncodeToString([]byte(secret))), "%s holds %s", place, secret)
		}
	}
}

func TestToolsAreRefusedTheInstancesFiles(t *testing.T) {
	t.Parallel()
	i := instance.New(t).Start()
	require.NoError(t, os.Symlink(i.Home.ClientFile(), i.Home.Workspace()+"/link"))
	read := func(path string) scripted.Response { return scripted.Call("Read", map[string]any{"file_path": path}) }
	model := i.UseModel(provider.Anthropic, scripted.Sequence(scripted.Calls(
		read("client.json"), read("vault.key"), read("workspace/link"),
		scripted.Call("Write", map[string]any{"file_path": "config.json", "content": "{}"}),
		scripted.Call("Grep", map[string]any{"pattern": "elw_", "output_mode": "content"}),
	), bashCall("cat client.json")))
	c := i.Converse(contract.NewConversation{WorkDir: string(i.Home), AcceptEdits: true})
	c.Send("go")

	require.Equal(t, "cat client.json", c.Await("waiting").Waits[0].Command)
	request := awaitRequest(i, model, 2)
	for n, result := range request.Last().Results {
		assert.Equal(t, n < 4, result.IsError, result.Text)
	}
	assert.NotContains(t, string(request.Body), i.Client.Token)
	assert.NoFileExists(t, i.Home.ConfigFile())
}
