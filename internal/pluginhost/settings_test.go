package pluginhost_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	instancePath = "/settings/plugins/mail"
	defaultsPath = instancePath + "/defaults"
	ownPath      = "/me/settings/plugins/mail"
)

type mailSettings struct {
	Server string
	Port   int
	Token  string
}

// mail is a plugin with settings, and the instance that it runs in.
type mail struct {
	*instance.Instance
	host sdk.Host
}

func (*mail) Manifest() sdk.Manifest {
	settings := []sdk.Setting{
		{Name: "server", Type: sdk.SettingText}, {Name: "port", Type: sdk.SettingNumber, Default: 25}, {Name: "token", Type: sdk.SettingSecret},
	}
	return sdk.Manifest{Name: "mail", Settings: settings, AccountSettings: settings}
}

func (m *mail) Register(host sdk.Host) error {
	m.host = host
	return nil
}

func newMail(t *testing.T) *mail {
	m := &mail{Instance: instance.New(t)}
	m.StartInProcess(m)
	return m
}

func (m *mail) restart() {
	m.Stop()
	m.StartInProcess(m)
}

func (m *mail) view(path string) (view contract.PluginSettings) {
	m.Call(http.MethodGet, path, nil, &view)
	return view
}

func (m *mail) change(path string, values object) object {
	return object{"revision": m.view(path).Revision, "values": values}
}

func (m *mail) write(method, path string, values object) {
	m.Call(method, path, m.change(path, values), nil)
}

func (m *mail) read() (settings mailSettings) {
	require.NoError(m.T, m.host.Settings(m.Context, &settings))
	return settings
}

func (m *mail) sql(statement string) (text string) {
	require.NoError(m.T, pgtest.Connect(m.T, m.DatabaseURL).QueryRow(m.Context, statement).Scan(&text))
	return text
}

func TestPutReplacesAndPatchKeepsWhileASecretStaysUntilNull(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	m.write(http.MethodPut, instancePath, object{"server": "a", "port": 587, "token": "hidden"})
	m.write(http.MethodPatch, instancePath, object{"server": "b", "token": " "})
	assert.Equal(t, mailSettings{"b", 587, "hidden"}, m.read())
	m.write(http.MethodPut, instancePath, object{"server": "c"})
	assert.Equal(t, mailSettings{"c", 25, "hidden"}, m.read())

	view := m.view(instancePath)
	assert.Equal(t, contract.Object{"server": []byte(`"c"`)}, view.Values)
	assert.Equal(t, []string{"token"}, view.SecretsSet)
	assert.NotContains(t, m.sql("SELECT document || (SELECT string_agg(detail::text, '') FROM audit_log) FROM plugin_settings"), "hidden")

	m.write(http.MethodPatch, instancePath, object{"token": nil})
	assert.Empty(t, m.view(instancePath).SecretsSet)
}

func TestARefusedWriteChangesNeitherValuesNorSecrets(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	stale := m.change(instancePath, object{"token": "stale"})
	m.write(http.MethodPut, instancePath, object{"server": "a", "token": "first"})

	assert.Equal(t, "stale_revision", m.Refused(http.MethodPut, instancePath, stale).Code)
	for _, values := range []object{{"token": "second", "port": "many"}, {"token": "second", "colour": 1}, {"token": 7}} {
		assert.Equal(t, "invalid_setting", m.Refused(http.MethodPatch, instancePath, m.change(instancePath, values)).Code)
	}
	assert.Equal(t, mailSettings{"a", 25, "first"}, m.read())
}

func TestAccountDefaultsHoldNoSecretAndReachNoChatbot(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	var bot, person contract.User
	m.Call(http.MethodPost, "/users", contract.NewUser{Username: "bot", Kind: "chatbot"}, &bot)
	m.Call(http.MethodPost, "/users", contract.NewUser{Username: "ada", PersonalProject: true}, &person)
	m.write(http.MethodPut, instancePath, object{"token": "the instance's"})
	m.write(http.MethodPut, defaultsPath, object{"server": "shared", "port": 587})
	m.write(http.MethodPut, ownPath, object{"port": 465, "token": "mine"})
	m.write(http.MethodPut, "/users/"+bot.ID+"/settings/plugins/mail", object{"token": "the bot's"})
	assert.Contains(t, m.sql("SELECT detail::text FROM audit_log ORDER BY id DESC LIMIT 1"), `"accountId":`+bot.ID, "the log says whose they are")
	assert.Equal(t, "invalid_setting", m.Refused(http.MethodPatch, defaultsPath, m.change(defaultsPath, object{"token": "for all"})).Code)
	assert.Equal(t, http.StatusNotFound, m.Refused(http.MethodGet, "/users/"+person.ID+"/settings/plugins/mail", nil).Status)
	m.sql(`UPDATE plugin_settings SET document = '{"server":"shared","port":587,"token":"planted"}' WHERE layer = 'defaults' RETURNING ''`)
	m.restart()

	for id, want := range map[string]mailSettings{"1": {"shared", 465, "mine"}, person.ID: {"shared", 587, ""}, bot.ID: {"", 25, "the bot's"}} {
		var got mailSettings
		require.NoError(t, m.host.AccountSettings(m.Context, id, &got))
		assert.Equal(t, want, got)
	}
}

func TestASecretFoundAsPlaintextIsNeverReadAndMovesAtBoot(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	m.write(http.MethodPut, instancePath, object{})
	m.sql(`UPDATE plugin_settings SET document = '{"server":"a","token":"planted","retired":"kept"}' RETURNING ''`)
	assert.Empty(t, m.read().Token)
	assert.Len(t, m.view(instancePath).Values, 1)

	m.restart()

	assert.Equal(t, mailSettings{"a", 25, "planted"}, m.read())
	assert.Contains(t, m.Log.String(), "setting=retired")
	m.write(http.MethodPut, instancePath, object{})
	assert.JSONEq(t, `{"retired":"kept"}`, m.sql("SELECT document FROM plugin_settings"))
}

func TestDamageIsShownAndKeptUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	m.write(http.MethodPut, instancePath, object{"token": "first"})
	m.sql(`UPDATE secrets SET sealed = 'damaged' RETURNING ''`)
	assert.Equal(t, []string{"token"}, m.view(instancePath).SecretsUnreadable)
	assert.ErrorContains(t, m.host.Settings(m.Context, new(mailSettings)), "damaged")
	m.write(http.MethodPatch, instancePath, object{"token": "second"})

	m.sql(`UPDATE plugin_settings SET document = '{"server":' RETURNING ''`)
	m.restart()
	assert.True(t, m.view(instancePath).Unreadable)
	assert.Error(t, m.host.Settings(m.Context, new(mailSettings)))
	assert.Equal(t, "settings_unreadable", m.Refused(http.MethodPatch, instancePath, m.change(instancePath, object{"port": 1})).Code)
	assert.Equal(t, `{"server":`, m.sql("SELECT document FROM plugin_settings"))
	m.write(http.MethodPut, instancePath, object{"server": "a"})
	assert.Equal(t, mailSettings{"a", 25, "second"}, m.read())
}

func TestALockedVaultDestroysNothing(t *testing.T) {
	t.Parallel()
	m := newMail(t)
	m.write(http.MethodPut, instancePath, object{"token": "first"})
	m.write(http.MethodPut, ownPath, object{})
	m.sql(`UPDATE plugin_settings SET document = '{"token":"planted"}' WHERE layer = 'account' RETURNING ''`)
	right, err := os.ReadFile(m.Home.VaultKeyFile())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(m.Home.VaultKeyFile(), []byte(strings.Repeat("0", 64)), 0o600))
	m.restart()

	assert.Equal(t, []string{"token"}, m.view(instancePath).SecretsUnreadable)
	assert.Equal(t, "vault_key_wrong", m.Refused(http.MethodPatch, instancePath, m.change(instancePath, object{"server": "a", "token": "second"})).Code)
	assert.Equal(t, "vault_key_wrong", m.Refused(http.MethodPost, "/vault/rotate", nil).Code)

	require.NoError(t, os.WriteFile(m.Home.VaultKeyFile(), right, 0o600))
	m.restart()
	var rotation contract.Rotation
	m.Call(http.MethodPost, "/vault/rotate", nil, &rotation)
	assert.Equal(t, 2, rotation.Resealed)
	assert.Equal(t, mailSettings{"", 25, "first"}, m.read())
}
