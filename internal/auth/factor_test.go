package auth_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/auth/totp"
	"github.com/elowend/elowen/internal/store/secrets"
	"github.com/elowend/elowen/internal/vault"
)

func TestOfTwentyLoginsWithOneCodeOneSucceeds(t *testing.T) {
	t.Parallel()
	i, clock, _ := start(t)
	secret, recovery := i.LogIn("ada").EnrolTOTP(clock.Now())
	clock.Move(totp.Period)

	for _, code := range []string{i.Code(secret, clock.Now()), recovery[0]} {
		assert.Equal(t, map[string]int{"ok": 1, "code_used": 19}, race(20, func() string { return logIn(i, ada(code)) }))
	}

	clock.Move(totp.Period)
	assert.Equal(t, "ok", logIn(i, ada(i.Code(secret, clock.Now()))))
}

func TestEnrolmentNeedsAConfirmingCode(t *testing.T) {
	t.Parallel()
	i, clock, _ := start(t)
	i.Set(map[string]any{"brand": "Acme: Labs"})
	browser := i.LogIn("ada")
	assert.Equal(t, "totp_not_begun", try(browser, http.MethodPost, "/auth/totp/confirm", contract.Code{Code: "123456"}))

	var enrolment contract.Enrolment
	browser.Call(http.MethodPost, "/auth/totp", nil, &enrolment)
	assert.Contains(t, enrolment.URI, "otpauth://totp/Acme%20%20Labs:ada?secret="+enrolment.Secret)
	wrong := browser.Refused(http.MethodPost, "/auth/totp/confirm", contract.Code{Code: i.Code(enrolment.Secret, clock.Now().Add(time.Hour))})
	assert.Equal(t, http.StatusUnprocessableEntity, wrong.Status)
	assert.Equal(t, "ok", logIn(i, ada("")))

	code := i.Code(enrolment.Secret, clock.Now())
	var recovery contract.RecoveryCodes
	browser.Call(http.MethodPost, "/auth/totp/confirm", contract.Code{Code: code}, &recovery)
	due := i.Browser().Refused(http.MethodPost, "/auth/login", ada(""))
	assert.Equal(t, []any{http.StatusUnauthorized, "totp_required"}, []any{due.Status, due.Code})
	assert.Equal(t, "invalid_login", logIn(i, contract.Login{Username: "ada", Password: "not the password"}))
	assert.Equal(t, "code_used", logIn(i, ada(code)))
	assert.Equal(t, "totp_enabled", try(browser, http.MethodPost, "/auth/totp", nil))
	assert.Equal(t, "ok", logIn(i, ada(i.Code(enrolment.Secret, clock.Now().Add(totp.Period)))))

	_, actions, text := auditLog(i)
	assert.Subset(t, actions, []string{"totp.begin", "totp.enable", "login.succeed", "login.refuse"})
	for _, private := range append(recovery.RecoveryCodes, enrolment.Secret, "otpauth", `"`+code+`"`) {
		assert.NotContains(t, text+i.Log.String(), private)
	}
}

func TestAClockSetBackNeverLowersTheMark(t *testing.T) {
	t.Parallel()
	i, clock, _ := start(t)
	secret, _ := i.LogIn("ada").EnrolTOTP(clock.Now())
	clock.Move(10 * totp.Period)
	require.Equal(t, "ok", logIn(i, ada(i.Code(secret, clock.Now()))))

	clock.Move(-5 * totp.Period)
	for range 6 {
		assert.Equal(t, "code_used", logIn(i, ada(i.Code(secret, clock.Now()))))
		clock.Move(totp.Period)
	}
	assert.Equal(t, "ok", logIn(i, ada(i.Code(secret, clock.Now()))))
}

func TestAMalformedSecretIsNoWrongCode(t *testing.T) {
	t.Parallel()
	i, clock, user := start(t)
	browser := i.LogIn("ada")
	_, recovery := browser.EnrolTOTP(clock.Now())
	keeper, err := vault.Open(i.Context, i.Home.VaultKeyFile(), i.OpenStore().Secrets)
	require.NoError(t, err)
	id, err := strconv.ParseInt(user.ID, 10, 64)
	require.NoError(t, err)
	require.NoError(t, keeper.Set(i.Context, secrets.Ref{Scope: "core:totp", AccountID: id, Name: "secret"}, "short"))

	for range auth.GuessesPerName + 1 {
		assert.Equal(t, "totp_secret_unreadable", logIn(i, ada("123456")))
	}
	assert.Equal(t, "ok", logIn(i, ada(" "+strings.ToUpper(strings.ReplaceAll(recovery[3], "-", " ")))))
	assert.Equal(t, contract.LoginMethods{Password: true, TOTP: true, RecoveryCodesLeft: 9, Identities: []contract.Identity{}}, methods(browser))
}

func TestTwoFactorIsTurnedOffByACodeOrAnAdministrator(t *testing.T) {
	t.Parallel()
	i, clock, user := start(t)
	browser := i.LogIn("ada")
	secret, old := browser.EnrolTOTP(clock.Now())
	disable := func(code string) string {
		return try(browser, http.MethodPost, "/auth/totp/disable", contract.Code{Code: code})
	}
	assert.Equal(t, "totp_required", disable(""))
	assert.Equal(t, "invalid_code", disable("aaaa-aaaa-aaaa-aaaa"))
	assert.Equal(t, "ok", disable(i.Code(secret, clock.Now().Add(totp.Period))))
	assert.Equal(t, "totp_not_enabled", disable(old[0]))
	assert.Equal(t, "ok", logIn(i, ada("")))

	browser.EnrolTOTP(clock.Now())
	assert.Equal(t, "invalid_code", logIn(i, ada(old[0])))
	i.Call(http.MethodDelete, "/users/"+user.ID+"/totp", nil, nil)
	assert.Equal(t, "invalid_token", whoAmI(browser))
	assert.False(t, methods(i.LogIn("ada")).TOTP)
	_, actions, _ := auditLog(i)
	assert.Subset(t, actions, []string{"totp.disable", "totp.reset"})
}
