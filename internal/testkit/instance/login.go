package instance

import (
	"net/http"
	"net/http/cookiejar"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/auth/totp"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

// Password is that of the people whom [Instance.AddUser] creates.
const Password = "correct horse battery"

// AddUser creates an account. Unless told otherwise, a person has [Password],
// and one who is no administrator a personal project.
func (i *Instance) AddUser(want contract.NewUser) (user contract.User) {
	i.T.Helper()
	if want.Kind != "chatbot" {
		if want.Password == "" {
			want.Password = Password
		}
		want.PersonalProject = want.PersonalProject || (!want.Admin && want.ProjectIDs == nil && want.PresetID == "")
	}
	i.Call(http.MethodPost, "/users", want, &user)
	return user
}

// Browser returns a session without credentials, which keeps cookies and does
// not follow redirects.
func (i *Instance) Browser() *Session {
	i.T.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(i.T, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Session{T: i.T, Context: i.Context, Client: &client.Client{URL: i.Client.URL, HTTP: &http.Client{Jar: jar, CheckRedirect: stay}}}
}

// LogIn returns a browser that has logged in with [Password].
func (i *Instance) LogIn(username string) *Session {
	i.T.Helper()
	browser := i.Browser()
	browser.Call(http.MethodPost, "/auth/login", contract.Login{Username: username, Password: Password}, nil)
	return browser
}

// Bearer returns a session that sends a token.
func (i *Instance) Bearer(token string) *Session {
	return &Session{T: i.T, Context: i.Context, Client: &client.Client{URL: i.Client.URL, Token: token}}
}

// TokenFor returns a session with a new token of any kind, for any account.
func (i *Instance) TokenFor(userID string, kind tokens.Kind) *Session {
	i.T.Helper()
	id, err := strconv.ParseInt(userID, 10, 64)
	require.NoError(i.T, err)
	repositories := i.OpenStore()
	defer repositories.DB.Close()
	token, err := auth.New(auth.Config{Store: repositories}).Issue(i.Context, id, kind, "test")
	require.NoError(i.T, err)
	return i.Bearer(token)
}

// Outputs is where the server keeps a conversation's uploads and large results.
func (i *Instance) Outputs(c *Conversation) string {
	i.T.Helper()
	var me contract.Me
	c.Call(http.MethodGet, "/me", nil, &me)
	id, err := strconv.ParseInt(me.ID, 10, 64)
	require.NoError(i.T, err)
	return i.Home.Outputs(id, c.ID)
}

// OpenStore connects to the instance's database, until the test ends.
func (i *Instance) OpenStore() *store.Store {
	i.T.Helper()
	return store.New(pgtest.Connect(i.T, i.DatabaseURL))
}

// EnrolTOTP turns two-factor login on with the code of a moment, which is then spent.
func (s *Session) EnrolTOTP(at time.Time) (secret string, recoveryCodes []string) {
	s.T.Helper()
	var enrolment contract.Enrolment
	var recovery contract.RecoveryCodes
	s.Call(http.MethodPost, "/auth/totp", nil, &enrolment)
	s.Call(http.MethodPost, "/auth/totp/confirm", contract.Code{Code: s.Code(enrolment.Secret, at)}, &recovery)
	return enrolment.Secret, recovery.RecoveryCodes
}

// Code returns what an authenticator app shows at a moment.
func (s *Session) Code(secret string, at time.Time) string {
	s.T.Helper()
	code, err := totp.Code(secret, totp.Step(at))
	require.NoError(s.T, err)
	return code
}

// Clock stands still until it is moved. Its Now suits [Instance.Now].
type Clock struct{ moved atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return time.Unix(1_800_000_000, c.moved.Load()) }

// Move sets the clock forward or back.
func (c *Clock) Move(by time.Duration) { c.moved.Add(int64(by)) }
