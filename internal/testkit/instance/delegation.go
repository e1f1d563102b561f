package instance

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// Settle returns all messages, once the conversation is idle and is owed nothing.
func (c *Conversation) Settle() []contract.Message {
	c.T.Helper()
	state := c.AwaitState(func(s contract.State) bool {
		return s.Conversation.PendingResults == 0 && (s.Conversation.Status == "idle" || s.Conversation.Status == "failed")
	})
	require.Equal(c.T, "idle", state.Conversation.Status, state.Conversation.Failure)
	return c.Messages()
}

// Delivered returns the messages that deliver a result, once all have come.
func (c *Conversation) Delivered() []contract.Message {
	c.T.Helper()
	return slices.DeleteFunc(c.Settle(), func(m contract.Message) bool { return m.ResultID == "" })
}

// AwaitWait returns the first wait that opens in the conversation or under it.
func (c *Conversation) AwaitWait() contract.Wait {
	c.T.Helper()
	return c.AwaitState(func(s contract.State) bool { return len(s.Waits) > 0 }).Waits[0]
}

// Children returns the conversation's sub-agents, oldest first.
func (c *Conversation) Children() []contract.Child {
	c.T.Helper()
	children, err := client.All[contract.Child](c.Context, c.Client, c.Path("/children"))
	require.NoError(c.T, err)
	slices.Reverse(children)
	return children
}

// Child returns the conversation of the sub-agent with this index in Children.
func (c *Conversation) Child(index int) *Conversation {
	c.T.Helper()
	children := c.Children()
	require.Greater(c.T, len(children), index)
	return &Conversation{Session: c.Session, ID: children[index].ID}
}

// Workflow returns the conversation's first workflow.
func (c *Conversation) Workflow() contract.Workflow {
	c.T.Helper()
	var list contract.List[contract.Workflow]
	c.Call(http.MethodGet, c.Path("/workflows"), nil, &list)
	require.NotEmpty(c.T, list.Items)
	return list.Items[0]
}

// Runners returns what the daemon says of its runners.
func (i *Instance) Runners() []contract.Runner {
	i.T.Helper()
	request, err := http.NewRequestWithContext(i.Context, http.MethodGet, i.Client.URL+"/health", nil)
	require.NoError(i.T, err)
	request.Header.Set("Authorization", "Bearer "+i.Client.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(i.T, err)
	defer response.Body.Close()
	var health contract.Health
	require.NoError(i.T, json.NewDecoder(response.Body).Decode(&health))
	require.NotZero(i.T, health.PID)
	return health.Runners
}
