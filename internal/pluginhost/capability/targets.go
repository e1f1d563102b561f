package capability

import (
	"context"

	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

type targets struct{ plugin }

func (h holder) Targets() (sdk.Targets, error) {
	return give[sdk.Targets](h, sdk.CanReachTargets, targets{h.plugin})
}

func (t targets) Place(ctx context.Context, accountID, projectID string) (sdk.Place, error) {
	if err := t.requireDaemon(); err != nil {
		return sdk.Place{}, err
	}
	account, err := t.granted(ctx, accountID)
	if err != nil {
		return sdk.Place{}, err
	}
	project, err := t.Store.Projects.Get(ctx, projectID)
	if err != nil {
		return sdk.Place{}, pluginhost.Public(err)
	}
	// A target needs a conversation's id only to name the directory of its outputs.
	var c conversations.Conversation
	c.ID, c.AccountID, c.ProjectID, c.WorkDir = "plugin-"+t.name, account.ID, project.ID, project.Path
	place, err := t.PlaceOf(ctx, account, c)
	place.ConversationID = ""
	return place, pluginhost.Public(err)
}
