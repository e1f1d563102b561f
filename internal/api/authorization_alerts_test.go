package api_test

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/alert"
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/plugins/sdk"
)

func (s *scene) newAlert() string {
	bell := alert.Service{Store: s.auth.Store, Events: events.NewHub()}
	_, err := bell.Notify(s.t.Context(), "test", pluginhost.AccountID(s.thing("owner")), sdk.Notification{Message: string(theOwner)})
	require.NoError(s.t, err)
	var shown contract.List[contract.Alert]
	s.asOwner.Call(http.MethodGet, "/alerts", nil, &shown)
	return shown.Items[0].ID
}
