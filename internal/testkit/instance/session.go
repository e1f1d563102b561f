package instance

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// Session calls the API with one token, and fails the test on an error.
type Session struct {
	T       testing.TB
	Context context.Context
	Client  *client.Client
}

// Call makes a request that must succeed.
func (s *Session) Call(method, path string, in, out any) {
	s.T.Helper()
	require.NoError(s.T, s.Client.Call(s.Context, method, path, in, out), "%s %s", method, path)
}

// Refused makes a request that must fail.
func (s *Session) Refused(method, path string, in any) *contract.Problem {
	s.T.Helper()
	var problem *contract.Problem
	require.ErrorAs(s.T, s.Client.Call(s.Context, method, path, in, nil), &problem, "%s %s", method, path)
	return problem
}

// UseModel starts a scripted provider, and makes its model the default. The
// provider is named after its format, and gets no chores.
func (s *Session) UseModel(api provider.API, script scripted.Script, options ...scripted.Option) *scripted.Server {
	s.T.Helper()
	server := scripted.Start(s.T, script, options...)
	s.Call(http.MethodPost, "/providers", contract.NewProvider{
		Name: string(api), API: string(api), BaseURL: server.URL(api), APIKey: "key-of-the-test", Default: true, Replace: true,
		Models: []contract.Model{{ID: scripted.DefaultModel, Price: &contract.Price{Input: 1_000_000, Output: 5_000_000}}},
	}, nil)
	s.WithoutChores()
	return server
}

// WithoutChores leaves the model to turns, so that a test can count its requests.
func (s *Session) WithoutChores() {
	s.T.Helper()
	s.Set(map[string]any{"modelTitles": false, "curator": false, "digest": false})
}

// Set changes settings.
func (s *Session) Set(values map[string]any) {
	s.T.Helper()
	var current contract.Revision
	s.Call(http.MethodGet, "/settings", nil, &current)
	s.Call(http.MethodPatch, "/settings", map[string]any{"revision": current.Revision, "values": values}, nil)
}

// Conversation is one conversation of a session.
type Conversation struct {
	*Session
	ID string
	// Dir is its working directory.
	Dir string
}

// Converse starts a conversation.
func (s *Session) Converse(options contract.NewConversation) *Conversation {
	s.T.Helper()
	var created contract.Conversation
	s.Call(http.MethodPost, "/conversations", options, &created)
	return &Conversation{Session: s, ID: created.ID, Dir: created.WorkDir}
}

// Path is the conversation's route with a suffix.
func (c *Conversation) Path(suffix string) string { return "/conversations/" + c.ID + suffix }

// Send has a message accepted.
func (c *Conversation) Send(text string) {
	c.T.Helper()
	c.Call(http.MethodPost, c.Path("/messages"), contract.NewMessage{Text: text}, nil)
}

// Say sends a message, and returns all messages once the conversation is idle.
func (c *Conversation) Say(text string) []contract.Message {
	c.T.Helper()
	c.Send(text)
	c.Await("idle")
	return c.Messages()
}

// Stop ends the turn.
func (c *Conversation) Stop() {
	c.T.Helper()
	c.Call(http.MethodPost, c.Path("/stop"), nil, nil)
}

// Answer closes a wait.
func (c *Conversation) Answer(waitID string, answer contract.WaitAnswer) {
	c.T.Helper()
	c.Call(http.MethodPost, "/waits/"+waitID+"/answer", answer, nil)
}

// Messages returns every message.
func (c *Conversation) Messages() []contract.Message {
	c.T.Helper()
	messages, err := client.All[contract.Message](c.Context, c.Client, c.Path("/messages"))
	require.NoError(c.T, err)
	return messages
}

// Await returns once the conversation has stopped working, which must be with
// this status.
func (c *Conversation) Await(status string) contract.State {
	c.T.Helper()
	state := c.AwaitState(func(state contract.State) bool { return state.Conversation.Status != "working" })
	require.Equal(c.T, status, state.Conversation.Status, state.Conversation.Failure)
	return state
}

// AwaitState returns the first state that is wanted.
func (c *Conversation) AwaitState(wanted func(contract.State) bool) contract.State {
	c.T.Helper()
	stream := c.Follow(c.Path("/events"), "")
	defer stream.Close()
	for {
		var state contract.State
		if stream.Until(&state, contract.EventSnapshot, contract.EventState); wanted(state) {
			return state
		}
	}
}

// Stream is an open event stream, which is closed with the test.
type Stream struct {
	*client.Stream
	t testing.TB
}

// Follow opens an event stream.
func (s *Session) Follow(path, lastID string) *Stream {
	s.T.Helper()
	stream, err := s.Client.Stream(s.Context, path, lastID)
	require.NoError(s.T, err)
	s.T.Cleanup(stream.Close)
	return &Stream{stream, s.T}
}

// Until skips to the next event with one of the names, and decodes it into data
// unless that is nil.
func (s *Stream) Until(data any, names ...string) client.Event {
	s.t.Helper()
	for {
		event, err := s.Next()
		require.NoError(s.t, err, "waiting for %v", names)
		if !slices.Contains(names, event.Name) {
			continue
		}
		if data != nil {
			require.NoError(s.t, json.Unmarshal(event.Data, data))
		}
		return event
	}
}
