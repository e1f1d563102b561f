package pluginhost

import (
	"context"
	"slices"

	"github.com/elowend/elowen/plugins/sdk"
)

// About leaves out the hooks that have no interest in what a call does. One that
// cannot say stays, so that no veto is passed by.
func (hooks CallHooks) About(ctx context.Context, intent sdk.Intent) CallHooks {
	return slices.DeleteFunc(hooks, func(hook callHook) (unwanted bool) {
		_ = Protect(func() error {
			unwanted = hook.About != nil && !hook.About(ctx, intent)
			return nil
		})
		return unwanted
	})
}
