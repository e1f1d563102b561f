package pluginhost_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestConversationsWorkWhenDeclared(t *testing.T) {
	t.Parallel()
	ended := make(chan sdk.Place, 4)
	plugin := named("bot", func(host sdk.Host) {
		host.AddHooks(sdk.Hooks{AfterTurn: func(_ context.Context, place sdk.Place, _ sdk.TurnEnd) error {
			ended <- place
			return nil
		}})
	}, sdk.CanConverse, sdk.CanUseDB)
	ctx, other, plain := t.Context(), named("other", nil, sdk.CanConverse), named("plain", nil)
	i := running(t, plugin, other, plain)
	_, err := plain.Conversations()
	require.ErrorIs(t, err, sdk.ErrNoCapability)
	own, noOwn := plugin.Conversations()
	others, noOthers := other.Conversations()
	db, noDB := plugin.DB()
	require.NoError(t, errors.Join(noOwn, noOthers, noDB))

	id, err := own.Open(ctx, "1", "daily", sdk.ConversationOptions{Title: "Daily"})
	require.NoError(t, err)
	again, err := own.Open(ctx, "1", "daily", sdk.ConversationOptions{})
	require.NoError(t, err)
	assert.Equal(t, id, again)

	prompt := sdk.Errand{Key: "monday", About: "a test", Text: "Report."}
	require.EqualError(t, db.Tx(ctx, func(ctx context.Context) error {
		_, err := own.Send(ctx, "1", "daily", prompt)
		return errors.Join(err, errors.New("roll back"))
	}), "roll back")
	for _, want := range []bool{true, false} {
		fresh, err := own.Send(ctx, "1", "daily", prompt)
		require.NoError(t, err)
		assert.Equal(t, want, fresh)
	}
	assert.True(t, received(t, ctx, ended).Unattended)
	var messages contract.List[contract.Message]
	i.Call(http.MethodGet, "/conversations/"+id+"/messages", nil, &messages)
	assert.Len(t, messages.Items, 2)
	standing, err := own.Look(ctx, "1", "daily")
	require.NoError(t, err)
	assert.Positive(t, standing.Cost)

	_, err = others.Send(ctx, "1", "daily", prompt)
	require.ErrorIs(t, err, sdk.ErrNotFound)
	stranger := i.AddUser(contract.NewUser{Username: "ada", PersonalProject: true, Plugins: []string{"other"}})
	_, err = own.Open(ctx, stranger.ID, "daily", sdk.ConversationOptions{})
	require.ErrorIs(t, err, sdk.ErrNotGranted)
	_, err = own.Open(ctx, "1", "bolder", sdk.ConversationOptions{Within: id, AcceptEdits: true})
	require.ErrorIs(t, err, sdk.ErrRefused)
	i.Call(http.MethodPatch, "/conversations/"+id, object{"mode": "plan"}, nil)
	_, err = own.Open(ctx, "1", "freer", sdk.ConversationOptions{Within: id})
	require.ErrorContains(t, err, "read-only")

	require.NoError(t, own.Release(ctx, "1", "daily"))
	_, err = own.Look(ctx, "1", "daily")
	require.ErrorIs(t, err, sdk.ErrNotFound)
}
