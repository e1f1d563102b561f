package capability

import (
	"context"
	"fmt"

	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/plugins/sdk"
)

type projectFiles struct{ plugin }

func (h holder) ProjectFiles() (sdk.ProjectFiles, error) {
	if !h.approved {
		return nil, fmt.Errorf("%w: %q is for a plugin that the build has passed through sdk.Approve", sdk.ErrNoCapability, sdk.CanUseProjectFiles)
	}
	return give[sdk.ProjectFiles](h, sdk.CanUseProjectFiles, projectFiles{h.plugin})
}

func (f projectFiles) placeOf(ctx context.Context, accountID, conversationID string) (sdk.Place, error) {
	if err := f.requireDaemon(); err != nil {
		return sdk.Place{}, err
	}
	account, err := f.granted(ctx, accountID)
	if err != nil {
		return sdk.Place{}, err
	}
	c, err := pluginhost.OwnConversation(ctx, f.Store, accountID, conversationID)
	if err != nil {
		return sdk.Place{}, err
	}
	place, err := f.PlaceOf(ctx, account, c)
	return place, pluginhost.Public(err)
}

func (f projectFiles) Read(ctx context.Context, accountID, conversationID, path string, limit int64) ([]byte, error) {
	place, err := f.placeOf(ctx, accountID, conversationID)
	if err != nil {
		return nil, err
	}
	return place.Executor.ReadFile(ctx, path, limit)
}

func (f projectFiles) Write(ctx context.Context, accountID, conversationID, path string, data []byte, expect string) error {
	place, err := f.placeOf(ctx, accountID, conversationID)
	if err != nil {
		return err
	} else if place.ReadOnly {
		return sdk.ErrReadOnly
	}
	return place.Executor.WriteFile(ctx, path, data, expect)
}
