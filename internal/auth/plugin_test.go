package auth_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	echoPath = "/plugins/live/echo/one"
	feedPath = "/plugins/live/feed"
)

// live is a plugin with a route of each kind. Its feed relays what is sent here.
type live chan string

func (live) Manifest() sdk.Manifest { return sdk.Manifest{Name: "live"} }

func (l live) Register(host sdk.Host) error {
	greet := func(w http.ResponseWriter, r sdk.Request) {
		word := panicAt(r.PathValue("word"))
		_ = json.NewEncoder(w).Encode(word + " " + r.Caller.Name + r.Header.Get("Cookie") + r.Header.Get("Authorization"))
	}
	host.AddRoute("GET /greet/{word}", greet)
	host.AddRoute("POST /greet/{word}", greet)
	host.AddStream("/feed", func(r sdk.Request, stream sdk.Stream) error {
		for {
			select {
			case text := <-l:
				if err := stream.Send("text", panicAt(text)); err != nil {
					return err
				}
			case <-r.Context().Done():
				return nil
			}
		}
	})
	host.AddSocket("/echo/{room}", func(r sdk.Request, socket sdk.Socket) error {
		for {
			message, err := socket.Receive()
			if err == nil {
				err = socket.Send(sdk.Message{Data: []byte(r.Caller.Name + ": " + panicAt(string(message.Data)))})
			}
			if err != nil {
				return err
			}
		}
	})
	return nil
}

func panicAt(text string) string {
	if text == "panic" {
		panic("boom")
	}
	return text
}

// misrouted is a plugin with a malformed route.
type misrouted struct{}

func (misrouted) Manifest() sdk.Manifest { return sdk.Manifest{Name: "misrouted"} }

func (misrouted) Register(host sdk.Host) error {
	host.AddRoute("GET /fine", func(http.ResponseWriter, sdk.Request) {})
	host.AddRoute("GET /{open", func(http.ResponseWriter, sdk.Request) {})
	return nil
}

func startLive(t *testing.T) (*instance.Instance, *instance.Clock, contract.User, live) {
	t.Helper()
	i, clock, plugin := instance.New(t), new(instance.Clock), make(live)
	i.Now = clock.Now
	i.StartInProcess(plugin, misrouted{})
	return i, clock, i.AddUser(contract.NewUser{Username: "ada"}), plugin
}

func ticket(s *instance.Session) string {
	s.T.Helper()
	var issued contract.Ticket
	s.Call(http.MethodPost, "/auth/tickets", contract.NewTicket{Path: contract.Prefix + echoPath}, &issued)
	return issued.Ticket
}

// dial returns a socket, or nil, and the status of the handshake.
func dial(s *instance.Session, path, ticket string, header http.Header) (*websocket.Conn, int) {
	s.T.Helper()
	conn, response, err := websocket.Dial(s.Context, s.Client.URL+contract.Prefix+path+"?ticket="+ticket, &websocket.DialOptions{HTTPHeader: header})
	if err == nil {
		s.T.Cleanup(func() { _ = conn.CloseNow() })
	} else {
		require.NotNil(s.T, response, err)
		_ = response.Body.Close()
	}
	return conn, response.StatusCode
}

type socket struct {
	*instance.Session
	conn *websocket.Conn
}

func connect(s *instance.Session) socket {
	s.T.Helper()
	conn, status := dial(s, echoPath, ticket(s), nil)
	require.Equal(s.T, http.StatusSwitchingProtocols, status)
	return socket{s, conn}
}

// say returns the answer, or the status with which the socket closed.
func (s socket) say(text string) any {
	_ = s.conn.Write(s.Context, websocket.MessageText, []byte(text)) // reading tells of a close
	return s.next()
}

func (s socket) next() any {
	_, data, err := s.conn.Read(s.Context)
	if err != nil {
		return websocket.CloseStatus(err)
	}
	return string(data)
}

// rest waits for a stream's end, and returns the data that came first.
func rest(t *testing.T, stream *instance.Stream) string {
	t.Helper()
	var data strings.Builder
	for {
		event, err := stream.Next()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return data.String()
		}
		data.Write(event.Data)
	}
}

func TestPluginRoutesAreGuardedLikeTheRest(t *testing.T) {
	t.Parallel()
	i, _, user, _ := startLive(t)
	const path = "/plugins/live/greet/hello"
	browser, advisor := i.LogIn("ada"), i.TokenFor(user.ID, tokens.Advisor)
	for _, s := range []*instance.Session{browser, advisor} {
		var greeting string
		s.Call(http.MethodGet, path, nil, &greeting)
		assert.Equal(t, "hello ada", greeting)
	}

	assert.Equal(t, "read_only_token", try(advisor, http.MethodPost, path, nil))
	assert.Equal(t, "computer_token", try(i.TokenFor(user.ID, tokens.Computer), http.MethodGet, feedPath, nil))
	assert.Equal(t, "unauthenticated", try(i.Browser(), http.MethodGet, path, nil))
	assert.Equal(t, "route_not_found", try(browser, http.MethodGet, "/plugins/misrouted/fine", nil))
	foreign, err := browser.Client.Do(i.Context, http.MethodPost, path, nil, http.Header{"Origin": {"https://other.example"}})
	require.NoError(t, err)
	defer foreign.Body.Close()
	assert.Equal(t, http.StatusForbidden, foreign.StatusCode)

	feed, echo := browser.Follow(feedPath, ""), connect(browser)
	i.Call(http.MethodPatch, "/users/"+user.ID, contract.UserChange{Tools: []string{"Read"}}, nil)
	assert.Equal(t, "ada: still here", echo.say("still here"))
	i.Call(http.MethodPatch, "/users/"+user.ID, contract.UserChange{Plugins: []string{"files"}}, nil)
	assert.Equal(t, websocket.StatusPolicyViolation, echo.next())
	assert.Empty(t, rest(t, feed))
	assert.Equal(t, "plugin_not_granted", try(browser, http.MethodGet, path, nil))
	assert.Equal(t, "plugin_not_granted", try(browser, http.MethodPost, "/auth/tickets", contract.NewTicket{Path: echoPath}))
}

func TestATicketOpensOneSocketOnceAndSoon(t *testing.T) {
	t.Parallel()
	i, clock, _, _ := startLive(t)
	browser := i.LogIn("ada")
	status := func(path, ticket string, header http.Header) int {
		_, status := dial(browser, path, ticket, header)
		return status
	}
	once, late := ticket(browser), ticket(browser)
	clock.Move(auth.TicketLifetime - 1)
	assert.Equal(t, http.StatusSwitchingProtocols, status(echoPath, once, http.Header{"Origin": {i.Client.URL}}))
	assert.Equal(t, http.StatusUnauthorized, status(echoPath, once, nil))
	clock.Move(1)
	assert.Equal(t, http.StatusUnauthorized, status(echoPath, late, nil))
	assert.Equal(t, http.StatusUnauthorized, status("/plugins/live/echo/two", ticket(browser), nil))
	assert.Equal(t, http.StatusUnauthorized, status(echoPath, "", http.Header{"Authorization": {"Bearer " + i.Client.Token}}))
	assert.Equal(t, http.StatusForbidden, status(echoPath, ticket(browser), http.Header{"Origin": {"https://other.example"}}))
	assert.Equal(t, "socket_not_found", try(browser, http.MethodPost, "/auth/tickets", contract.NewTicket{Path: feedPath}))
}

func TestPluginRoutesSurvivePanicsAndEndAtShutdown(t *testing.T) {
	t.Parallel()
	i, _, _, plugin := startLive(t)
	assert.Equal(t, "internal_error", try(i.Session, http.MethodGet, "/plugins/live/greet/panic", nil))
	assert.Equal(t, websocket.StatusInternalError, connect(i.Session).say("panic"))
	feed := i.Follow(feedPath, "")
	plugin <- "before"
	plugin <- "panic"
	assert.Equal(t, `"before"`, rest(t, feed))

	feed, echo, unused := i.Follow(feedPath, ""), connect(i.Session), ticket(i.Session)
	i.Stop()
	assert.Equal(t, websocket.StatusGoingAway, echo.next())
	assert.Empty(t, rest(t, feed))
	_, status := dial(i.StartInProcess(plugin).Session, echoPath, unused, nil)
	assert.Equal(t, http.StatusUnauthorized, status)
}
