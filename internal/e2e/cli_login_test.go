//go:build unix

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
)

// fed runs a command with text on its stdin.
func (sh cliShell) fed(stdin string, code int, args ...string) instance.Outcome {
	sh.T.Helper()
	cmd := sh.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	outcome := sh.Run(cmd)
	require.Equal(sh.T, code, outcome.Code, "elowen %v\n%s%s", args, outcome.Stdout, outcome.Stderr)
	return outcome
}

func TestCLIPasswords(t *testing.T) {
	sh := startCLIShell(t)
	logIn := func(name, password string) {
		t.Helper()
		sh.Browser().Call(http.MethodPost, "/auth/login", contract.Login{Username: name, Password: password}, nil)
	}
	assert.Contains(t, sh.exits(2, "user", "passwd").Stderr, "--password-stdin")
	sh.fed("\uFEFF with spaces \r\n", 0, "user", "passwd", "--password-stdin")
	logIn("admin", " with spaces ")

	mistyped := sh.onTerminal("user", "add", "ada", "--personal-project")
	mistyped.answer("New password for ada", "first password\n")
	mistyped.answer("again", "first passwrod\n")
	assert.Contains(t, mistyped.exits(1), "differ")
	typed := sh.onTerminal("user", "add", "ada", "--personal-project")
	typed.answer("New password for ada", "first password\n")
	typed.answer("again", "first password\n")
	assert.NotContains(t, typed.exits(0), "first password")
	logIn("ada", "first password")

	sh.with("NEW=second password").ok("user", "passwd", "ada", "--password-env", "NEW")
	ada := sh.as(sh.user("ada")).with("NEW=third password")
	change := []string{"user", "passwd", "ada", "--current-password-stdin", "--password-env", "NEW"}
	assert.Contains(t, ada.fed("first password", 1, change...).Stderr, "current password is wrong")
	ada.fed("second password", 0, change...)
	logIn("ada", "third password")
	assert.Contains(t, ada.fails("user", "passwd", "admin", "--password-env", "NEW"), "only an administrator")
}

func TestCLITokens(t *testing.T) {
	sh := startCLIShell(t)
	withNew := func(args ...string) cliShell {
		return sh.with("ELOWEN_TOKEN=" + sh.ok(append([]string{"token", "create"}, args...)...))
	}
	deploy, advisor := withNew("deploy"), withNew("reader", "--advisor")
	assert.Regexp(t, `api +deploy +.*never\n.*advisor +reader \(in use here\)`, advisor.ok("token", "list"))
	assert.Contains(t, advisor.fails("token", "create", "more"), "can only read")
	assert.Contains(t, deploy.exits(2, "token", "revoke", "deploy").Stderr, "--yes")
	deploy.ok("token", "revoke", "reader")
	assert.Contains(t, advisor.fails("token", "list"), "revoked")
}

func TestCLITwoFactor(t *testing.T) {
	sh := startCLIShell(t)
	ada := sh.as(sh.AddUser(contract.NewUser{Username: "ada"}))
	enrol := ada.onTerminal("totp", "enable")
	enrol.answer("Code that the app shows", "12345\n")
	secret := regexp.MustCompile(`otpauth://totp/\S+secret=([A-Z2-7]{32})`).FindStringSubmatch(enrol.out.String())
	require.NotNil(t, secret, enrol.out.String())
	code := sh.Code(secret[1], time.Now())
	enrol.answer("Try again", code[:3]+" "+code[3:]+"\n")
	recovery := regexp.MustCompile(`(\w{4}-){3}\w{4}`).FindAllString(enrol.exits(0), -1)
	require.Len(t, recovery, 10)
	assert.Contains(t, ada.ok("totp", "status"), "on. Recovery codes left: 10")
	assert.Equal(t, "totp_required", sh.Browser().Refused(http.MethodPost, "/auth/login", contract.Login{Username: "ada", Password: instance.Password}).Code)

	ada.fed("\n", 1, "totp", "disable")
	ada.fed("\uFEFF"+strings.ToUpper(recovery[0])+"\r\n", 0, "totp", "disable")
	assert.Contains(t, ada.ok("totp", "status"), "off")
	sh.LogIn("ada").EnrolTOTP(time.Now())
	sh.ok("user", "reset-2fa", "ada")
	assert.Contains(t, ada.ok("totp", "status", "--json"), `"totp": false`)
}

func TestCLISingleSignOn(t *testing.T) {
	sh := startCLIShell(t)
	server, err := mockoidc.Run()
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Shutdown() })
	set := []string{"sso", "set", server.Issuer(), server.ClientID}
	assert.Contains(t, sh.fails(set...), "client secret")
	assert.Contains(t, sh.fed(server.ClientSecret+"\r\n", 0, append(set, "--client-secret-stdin")...).Stdout, "/api/v1/auth/sso/callback")
	shown := sh.ok("sso", "show")
	assert.Contains(t, shown, server.Issuer())
	assert.NotContains(t, shown, server.ClientSecret)

	sh.ok("settings", "set", "ssoDefaultProjects", "workspace")
	browser := sh.Browser()
	browser.Client.HTTP.CheckRedirect = nil
	response, err := browser.Client.Do(sh.Context, http.MethodGet, "/auth/sso/start", nil, nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	browser.Call(http.MethodGet, "/me", nil, nil)

	sh.ok("sso", "remove")
	sh.fails("sso", "show")
}
