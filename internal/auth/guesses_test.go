package auth_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/store/audit"
)

func from(address string) http.Header {
	return http.Header{"X-Forwarded-For": {address}, "X-Forwarded-Proto": {"https"}}
}

func TestParallelGuessesAtANameAreLimitedWhetherOrNotItExists(t *testing.T) {
	t.Parallel()
	i, clock, _ := start(t)
	for _, name := range []string{"ADA", "nobody"} {
		assert.Equal(t, map[string]int{"invalid_login": auth.GuessesPerName, "too_many_guesses": 30 - auth.GuessesPerName},
			race(30, func() string { return logIn(i, contract.Login{Username: name, Password: "a wrong guess"}) }), name)
	}
	_, _, text := auditLog(i)
	assert.NotContains(t, text, "nobody")

	clock.Move(auth.GuessWindow - time.Minute)
	limited := post(i, "/auth/login", ada(""), nil)
	assert.Equal(t, http.StatusTooManyRequests, limited.status)
	assert.Equal(t, "60", limited.header.Get("Retry-After"))
	clock.Move(time.Minute)
	assert.Equal(t, "ok", logIn(i, ada("")))
}

func TestEveryKindOfSecretSharesTheNamesLimit(t *testing.T) {
	t.Parallel()
	i, clock, _ := start(t)
	browser := i.LogIn("ada")
	secret, recovery := browser.EnrolTOTP(clock.Now())
	wrong := i.Code(secret, clock.Now().Add(time.Hour))
	guesses := []func() string{
		func() string { return logIn(i, ada(wrong)) },
		func() string { return logIn(i, ada("aaaa-aaaa-aaaa-aaaa")) },
		func() string { return try(browser, http.MethodPost, "/auth/totp/disable", contract.Code{Code: wrong}) },
		func() string {
			return try(browser, http.MethodPost, "/auth/password", contract.PasswordChange{Current: "wrong"})
		},
	}
	for n := range auth.GuessesPerName {
		require.Contains(t, []string{"invalid_code", "wrong_password"}, guesses[n%len(guesses)]())
	}

	for _, guess := range guesses {
		assert.Equal(t, "too_many_guesses", guess())
	}
	assert.Equal(t, "too_many_guesses", logIn(i, ada(recovery[0])))
}

func TestAnAddressIsLimitedWithItsNetwork(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t, "ELOWEN_TRUSTED_PROXIES=127.0.0.1")
	for n := range auth.GuessesPerAddress {
		require.Equal(t, http.StatusUnauthorized, post(i, "/auth/setup", contract.Setup{Token: "wrong"}, from(fmt.Sprintf("2001:db8:0:1::%x", n))).status)
	}

	assert.Equal(t, http.StatusTooManyRequests, post(i, "/auth/login", ada(""), from("2001:db8:0:1:ffff::1")).status)
	assert.Equal(t, http.StatusNoContent, post(i, "/auth/login", ada(""), from("2001:db8:0:2::1")).status)
}

func TestForwardedHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	t.Parallel()
	for proxies, addresses := range map[string]map[string]string{
		"192.0.2.0/24": {"203.0.113.7": "127.0.0.1"},
		"192.0.2.0/24, 127.0.0.1": {
			"203.0.113.7": "203.0.113.7", "198.51.100.1, 203.0.113.7:80, 192.0.2.9": "203.0.113.7",
			"[2001:db8::1]:443": "2001:db8::1", "::ffff:203.0.113.7": "203.0.113.7", "203.0.113.7, unknown": "127.0.0.1", "": "127.0.0.1",
		},
	} {
		i, _, _ := start(t, "ELOWEN_TRUSTED_PROXIES="+proxies)
		for forwarded, want := range addresses {
			cookie, err := http.ParseSetCookie(post(i, "/auth/login", ada(""), from(forwarded)).header.Get("Set-Cookie"))
			require.NoError(t, err)
			records, _, _ := auditLog(i)
			assert.Equal(t, []string{"ada", want}, []string{records[0].Actor, records[0].Address}, forwarded)
			assert.Equal(t, []any{len(addresses) > 1, true, http.SameSiteLaxMode}, []any{cookie.Secure, cookie.HttpOnly, cookie.SameSite})
		}
	}
}

func TestRefusalsPushOnlyEachOtherOutOfTheAuditLog(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t)
	repositories := i.OpenStore()
	before, _, _ := auditLog(i)
	_, err := repositories.DB.Exec(i.Context, `INSERT INTO audit_log (actor_id, actor, address, action, subject, detail)
		SELECT 0, '', '', 'login.refuse', '', '{}' FROM generate_series(1, $1::int)`, audit.KeptRefusals)
	require.NoError(t, err)

	require.Equal(t, "invalid_login", logIn(i, contract.Login{Username: "ada"}))

	after, err := repositories.Audit.List(i.Context, 0, 2*audit.KeptRefusals)
	require.NoError(t, err)
	assert.Equal(t, len(before)+audit.KeptRefusals, len(after))
	assert.Equal(t, "ada", after[0].Subject)
	assert.Equal(t, before[len(before)-1].Action, after[len(after)-1].Action)
}
