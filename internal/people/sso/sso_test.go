package sso_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth/totp"
	"github.com/elowend/elowen/internal/people/sso"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type rig struct {
	*instance.Instance
	provider *mockoidc.MockOIDC
	clock    *instance.Clock
}

func start(t *testing.T) rig {
	t.Helper()
	provider, err := mockoidc.Run()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, provider.Shutdown()) })
	r := rig{instance.New(t), provider, new(instance.Clock)}
	r.Now = r.clock.Now
	r.StartInProcess()
	r.configure(provider.Issuer(), provider.ClientSecret)
	return r
}

func (r rig) configure(issuer, secret string) {
	r.Call(http.MethodPut, "/sso", contract.SSOChange{Issuer: issuer, ClientID: r.provider.ClientID, ClientSecret: secret}, nil)
}

// visit returns where a page sends the browser, or else its problem's code.
func (r rig) visit(browser *instance.Session, address string) string {
	r.T.Helper()
	response, err := browser.Client.HTTP.Get(address)
	require.NoError(r.T, err)
	defer response.Body.Close()
	if location := response.Header.Get("Location"); location != "" {
		return location
	}
	var problem contract.Problem
	require.NoError(r.T, json.NewDecoder(response.Body).Decode(&problem))
	assert.NotContains(r.T, problem.Detail, "secret-of")
	return problem.Code
}

func (r rig) begin(browser *instance.Session) string {
	return r.visit(browser, r.Client.URL+contract.Prefix+"/auth/sso/start")
}

// authorize returns the callback. Its person is as Entra's are: no address is verified.
func (r rig) authorize(browser *instance.Session, address, subject, name string) string {
	r.provider.QueueUser(&mockoidc.MockUser{Subject: subject, PreferredUsername: name})
	return r.visit(browser, address)
}

func (r rig) signIn(subject, name string) (*instance.Session, string) {
	browser := r.Browser()
	return browser, r.visit(browser, r.authorize(browser, r.begin(browser), subject, name))
}

func (r rig) link(browser *instance.Session, subject string) (callback string) {
	var next contract.Redirect
	browser.Call(http.MethodPost, "/auth/sso/link", nil, &next)
	return r.authorize(browser, next.URL, subject, "someone")
}

func (r rig) count(path string) int {
	var list contract.List[json.RawMessage]
	r.Call(http.MethodGet, path, nil, &list)
	return len(list.Items)
}

func me(s *instance.Session) (me contract.Me) {
	s.T.Helper()
	s.Call(http.MethodGet, "/me", nil, &me)
	return me
}

func TestTheFirstSignInCreatesAnAccountAndTakesNoOthers(t *testing.T) {
	t.Parallel()
	r := start(t)
	shared := me(r.Session).ProjectIDs
	r.Set(map[string]any{"ssoDefaultProjects": shared})

	browser, landed := r.signIn("one", "Admin")
	require.Equal(t, "/", landed)
	first := me(browser)
	assert.Equal(t, []any{"Admin-2", false, shared}, []any{first.Username, first.Admin, first.ProjectIDs})
	browser, _ = r.signIn("one", "renamed")
	assert.Equal(t, first.ID, me(browser).ID)
	assert.Equal(t, "last_login_method", browser.Refused(http.MethodDelete, "/auth/sso/link", nil).Code)

	r.Set(map[string]any{"ssoDefaultProjects": nil, "ssoNewPersonalProject": true})
	browser, _ = r.signIn("two", "žofie_x#EXT#@example.org")
	assert.Equal(t, "zofie_xEXT@example.org", me(browser).Username)
	assert.NotSubset(t, shared, me(browser).ProjectIDs)

	r.Call(http.MethodPatch, "/users/"+first.ID, contract.UserChange{Disabled: new(true)}, nil)
	_, landed = r.signIn("one", "Admin")
	assert.Equal(t, "account_disabled", landed)
}

func TestARefusedProvisioningLeavesNothing(t *testing.T) {
	t.Parallel()
	r := start(t)
	for _, step := range []struct {
		settings map[string]any
		refusal  string
	}{
		{map[string]any{"ssoNewPersonalProject": false}, "sso_no_account"},
		{map[string]any{"ssoNewPersonalProject": true, "personalProjectLimit": 0}, "personal_project_limit"},
		{map[string]any{"ssoDefaultProjects": []string{"gone"}}, "unknown_project"},
	} {
		r.Set(step.settings)
		browser, landed := r.signIn("one", "ada")
		assert.Equal(t, step.refusal, landed)
		assert.Equal(t, "unauthenticated", browser.Refused(http.MethodGet, "/me", nil).Code)
		assert.Equal(t, []int{1, 1}, []int{r.count("/users"), r.count("/projects")})
	}
}

func TestALinkedIdentityKeepsTheSecondFactor(t *testing.T) {
	t.Parallel()
	r := start(t)
	user, rival := r.AddUser(contract.NewUser{Username: "ada"}), r.AddUser(contract.NewUser{Username: "grace"})
	own, other := r.LogIn(user.Username), r.LogIn(rival.Username)
	require.Equal(t, "/", r.visit(own, r.link(own, "one")))
	assert.Equal(t, "identity_taken", r.visit(other, r.link(other, "one")))
	callback := r.link(other, "two")
	other.Call(http.MethodPost, "/auth/logout", nil, nil)
	assert.Equal(t, "invalid_token", r.visit(other, callback))
	var methods contract.LoginMethods
	own.Call(http.MethodGet, "/auth/methods", nil, &methods)
	assert.Equal(t, []contract.Identity{{Issuer: r.provider.Issuer(), Subject: "one"}}, methods.Identities)
	secret, _ := own.EnrolTOTP(r.clock.Now())

	browser, landed := r.signIn("one", "someone")
	assert.Equal(t, "/?sso=totp_required", landed)
	assert.Equal(t, "unauthenticated", browser.Refused(http.MethodGet, "/me", nil).Code)
	code := contract.Code{Code: r.Code(secret, r.clock.Now().Add(totp.Period))}
	unvouched := r.Browser()
	r.begin(unvouched)
	assert.Equal(t, "invalid_sso_state", unvouched.Refused(http.MethodPost, "/auth/sso/code", code).Code)
	assert.Equal(t, "invalid_code", browser.Refused(http.MethodPost, "/auth/sso/code", contract.Code{Code: "wrong"}).Code)
	browser.Call(http.MethodPost, "/auth/sso/code", code, nil)
	assert.Equal(t, user.ID, me(browser).ID)

	browser.Call(http.MethodDelete, "/auth/sso/link", nil, nil)
	_, landed = r.signIn("one", "ada")
	assert.Equal(t, "sso_no_account", landed)
}

func TestACallbackIsBoundToItsBrowserNonceAndVerifier(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.Set(map[string]any{"ssoNewPersonalProject": true})
	for parameter, refusal := range map[string]string{"state": "invalid_sso_state", "nonce": "invalid_id_token", "code_challenge": "sso_exchange_failed"} {
		browser := r.Browser()
		address, err := url.Parse(r.begin(browser))
		require.NoError(t, err)
		query := address.Query()
		query.Set(parameter, "another")
		address.RawQuery = query.Encode()
		assert.Equal(t, refusal, r.visit(browser, r.authorize(browser, address.String(), "one", "ada")), parameter)
	}

	browser := r.Browser()
	callback := r.authorize(browser, r.begin(browser), "one", "ada")
	assert.Equal(t, "invalid_sso_state", r.visit(r.Browser(), callback))
	r.clock.Move(sso.FlowLifetime)
	assert.Equal(t, "invalid_sso_state", r.visit(browser, callback))
	assert.Equal(t, 1, r.count("/users"))
}

func TestTheProviderIsCheckedAndItsSecretStaysHidden(t *testing.T) {
	t.Parallel()
	r := start(t)
	for issuer, refusal := range map[string]string{
		"https://login.microsoftonline.com/common/v2.0": "multi_tenant_issuer", "https://login.microsoftonline.com/Organizations/v2.0": "multi_tenant_issuer",
		"http://id.example.org": "invalid_issuer", "id.example.org": "invalid_issuer", "https://id.example.org": "client_secret_required",
	} {
		assert.Equal(t, refusal, r.Refused(http.MethodPut, "/sso", contract.SSOChange{Issuer: issuer, ClientID: r.provider.ClientID}).Code, issuer)
	}
	r.configure(r.provider.Issuer()+"/", "secret-of-another")
	assert.Equal(t, "sso_issuer_mismatch", r.begin(r.Browser()))
	r.configure(r.provider.Issuer(), "secret-of-another")
	r.configure(r.provider.Issuer(), "")
	_, landed := r.signIn("one", "ada") // this provider quotes a wrong secret
	assert.Equal(t, "sso_exchange_failed", landed)

	var view, log json.RawMessage
	r.Call(http.MethodGet, "/sso", nil, &view)
	r.Call(http.MethodGet, "/audit", nil, &log)
	assert.Contains(t, string(log), "sso_exchange_failed")
	assert.NotContains(t, string(view)+string(log)+r.Log.String(), "secret-of")

	var status contract.SSOStatus
	r.Browser().Call(http.MethodGet, "/auth/sso", nil, &status)
	assert.True(t, status.Enabled)
	r.Call(http.MethodDelete, "/sso", nil, nil)
	r.Browser().Call(http.MethodGet, "/auth/sso", nil, &status)
	assert.False(t, status.Enabled)
	assert.Equal(t, "sso_not_configured", r.begin(r.Browser()))
}
