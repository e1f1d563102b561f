package auth_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestTokensAreListedAndRevoked(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t)
	browser := i.LogIn("ada")
	var issued contract.IssuedToken
	browser.Call(http.MethodPost, "/auth/tokens", contract.NewToken{Name: "script"}, &issued)

	var list contract.List[contract.Token]
	browser.Call(http.MethodGet, "/auth/tokens", nil, &list)
	require.Len(t, list.Items, 2)
	login, script := list.Items[0], list.Items[1]
	assert.Equal(t, []any{"login", true, true}, []any{login.Kind, login.Current, login.ExpiresAt != nil})
	assert.Equal(t, contract.Token{ID: issued.ID, Kind: "api", Name: "script", CreatedAt: script.CreatedAt}, script)

	assert.Equal(t, "token_not_found", try(i.Session, http.MethodDelete, "/auth/tokens/"+issued.ID, nil))
	assert.Equal(t, "ok", whoAmI(i.Bearer(issued.Token)))
	browser.Call(http.MethodDelete, "/auth/tokens/"+issued.ID, nil, nil)
	assert.Equal(t, "invalid_token", whoAmI(i.Bearer(issued.Token)))
	_, actions, text := auditLog(i)
	assert.Equal(t, []string{"token.revoke", "token.create", "login.succeed"}, actions[:3])
	assert.NotContains(t, text, issued.Token)
}

func TestEachKindOfTokenHasItsReach(t *testing.T) {
	t.Parallel()
	i, _, user := start(t)
	advisor, computer := i.TokenFor(user.ID, tokens.Advisor), i.TokenFor(user.ID, tokens.Computer)

	assert.Equal(t, "ok", whoAmI(advisor))
	for _, path := range []string{"/auth/tokens", "/auth/tickets", "/conversations"} {
		assert.Equal(t, "read_only_token", try(advisor, http.MethodPost, path, nil), path)
	}
	assert.Equal(t, "computer_token", whoAmI(computer))
	assert.Equal(t, "invalid_token", whoAmI(i.TokenFor(user.ID, tokens.Setup)))
	assert.Equal(t, "invalid_request", try(i.Session, http.MethodPost, "/auth/tokens", contract.NewToken{Name: "x", Kind: "computer"}))
	assert.Equal(t, map[string]int{"ok": 1, "advisor_token_exists": 9}, race(10, func() string {
		return try(i.Session, http.MethodPost, "/auth/tokens", contract.NewToken{Name: "x", Kind: "advisor"})
	}))
}

func TestChatbotsAndDisabledAccountsNeverLogIn(t *testing.T) {
	t.Parallel()
	i, _, user := start(t)
	browser, bot := i.LogIn("ada"), i.AddUser(contract.NewUser{Username: "bot", Kind: "chatbot"})
	i.Call(http.MethodPatch, "/users/"+user.ID, contract.UserChange{Disabled: new(true)}, nil)

	assert.Equal(t, "invalid_token", whoAmI(browser))
	assert.Equal(t, "invalid_login", logIn(i, ada("")))
	assert.Equal(t, "invalid_chatbot", try(i.Session, http.MethodPut, "/users/"+bot.ID+"/password", contract.NewPassword{Password: instance.Password}))
	assert.Equal(t, "invalid_login", logIn(i, contract.Login{Username: "bot"}))
	assert.Equal(t, "invalid_token", whoAmI(i.TokenFor(bot.ID, tokens.Login)))
}

func TestANewPasswordEndsLoginsAndSetupLinks(t *testing.T) {
	t.Parallel()
	i, _, user := start(t)
	here, there, script := i.LogIn("ada"), i.LogIn("ada"), i.TokenFor(user.ID, tokens.API)
	change := func(current, password string) string {
		return try(here, http.MethodPost, "/auth/password", contract.PasswordChange{Current: current, Password: password})
	}
	assert.Equal(t, "wrong_password", change("not the password", "a second password"))
	assert.Equal(t, "invalid_password", change(instance.Password, "short"))
	assert.Equal(t, "ok", whoAmI(there))

	assert.Equal(t, "ok", change(instance.Password, "a second password"))
	assert.Equal(t, []string{"ok", "invalid_token", "ok"}, []string{whoAmI(here), whoAmI(there), whoAmI(script)})
	assert.Equal(t, "invalid_login", logIn(i, ada("")))

	i.Call(http.MethodPut, "/users/"+user.ID+"/password", contract.NewPassword{Password: instance.Password}, nil)
	assert.Equal(t, []string{"invalid_token", "ok", "ok"}, []string{whoAmI(here), whoAmI(script), logIn(i, ada(""))})

	i.Call(http.MethodPut, "/users/1/password", contract.NewPassword{Password: instance.Password}, nil)
	link := regexp.MustCompile(`#(elw_\w+)`).FindStringSubmatch(i.Log.String())[1]
	assert.Equal(t, "invalid_token", try(i.Browser(), http.MethodPost, "/auth/setup", contract.Setup{Token: link, Password: "a second password"}))
}

func TestASetupLinkWorksOnceAndIsNoSecondFactor(t *testing.T) {
	t.Parallel()
	i, clock, user := start(t)
	i.LogIn("ada").EnrolTOTP(clock.Now())
	browser, setup := i.Browser(), contract.Setup{Token: i.TokenFor(user.ID, tokens.Setup).Client.Token, Password: "a second password"}

	assert.Equal(t, map[string]int{"ok": 1, "invalid_token": 3}, race(4, func() string { return try(browser, http.MethodPost, "/auth/setup", setup) }))
	assert.Equal(t, "unauthenticated", whoAmI(browser))
	assert.Equal(t, "totp_required", logIn(i, contract.Login{Username: "ada", Password: setup.Password}))
}
