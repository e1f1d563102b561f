package auth_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestEndingALoginClosesWhatIsItsAndNothingElse(t *testing.T) {
	t.Parallel()
	i, _, _, _ := startLive(t)
	release := make(chan struct{})
	i.UseModel(provider.Anthropic, scripted.Always(scripted.Response{Text: "begun", Hold: release, More: []string{" and done"}}))
	user := i.AddUser(contract.NewUser{Username: "grace", Admin: true})
	leaving, staying, script := i.LogIn("grace"), i.LogIn("grace"), i.TokenFor(user.ID, tokens.API)
	c := leaving.Converse(contract.NewConversation{})
	ended, endedFeed := leaving.Follow(c.Path("/events"), ""), leaving.Follow(feedPath, "")
	others, scripts := staying.Follow(c.Path("/events"), ""), script.Follow(c.Path("/events"), "")
	own, sibling, strangers := connect(leaving), connect(staying), connect(i.LogIn("ada"))
	unused := ticket(staying)
	c.Send("go")
	scripts.Until(nil, contract.EventDraft, contract.EventDelta)
	// Only the announcement can end them before the first heartbeat.
	tooLate := time.AfterFunc(10*time.Second, func() { ended.Close(); endedFeed.Close() })
	defer tooLate.Stop()

	leaving.Call(http.MethodPost, "/auth/logout", nil, nil)

	rest(t, ended)
	rest(t, endedFeed)
	assert.Equal(t, websocket.StatusPolicyViolation, own.next())
	assert.Equal(t, websocket.StatusPolicyViolation, sibling.next())
	_, status := dial(staying, echoPath, unused, nil)
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Equal(t, "grace: again", connect(staying).say("again"))
	assert.Equal(t, "ada: hello", strangers.say("hello"))

	close(release)
	var end contract.TurnEnd
	others.Until(nil, contract.EventTurn)
	scripts.Until(&end, contract.EventTurn)
	c.Session = script
	assert.Equal(t, "begun and done", c.Messages()[1].Text, end.Outcome)
}

func TestAPluginsFrameIsCheckedWithoutAnAnnouncement(t *testing.T) {
	t.Parallel()
	i, _, _, plugin := startLive(t)
	browser := i.LogIn("ada")
	feed, echo := browser.Follow(feedPath, ""), connect(browser)
	plugin <- "allowed"
	feed.Until(nil, "text")

	_, err := i.OpenStore().DB.Exec(i.Context, "DELETE FROM tokens WHERE kind = 'login'")
	require.NoError(t, err)

	plugin <- "private"
	assert.Empty(t, rest(t, feed))
	assert.Equal(t, websocket.StatusPolicyViolation, echo.say("private"))
}

func TestRevokingAnAPITokenLeavesTheBrowserAlone(t *testing.T) {
	t.Parallel()
	i, _, user, _ := startLive(t)
	browser := i.LogIn("ada")
	var issued contract.IssuedToken
	browser.Call(http.MethodPost, "/auth/tokens", contract.NewToken{Name: "script"}, &issued)
	scripts, browsers, echo := i.Bearer(issued.Token).Follow("/events", ""), browser.Follow("/events", ""), connect(browser)

	browser.Call(http.MethodDelete, "/auth/tokens/"+issued.ID, nil, nil)
	rest(t, scripts)
	assert.Equal(t, "ada: hello", echo.say("hello"))

	i.Call(http.MethodPatch, "/users/"+user.ID, contract.UserChange{Disabled: new(true)}, nil)
	rest(t, browsers)
	assert.Equal(t, websocket.StatusPolicyViolation, echo.next())
}
