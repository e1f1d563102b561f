package pluginhost

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const cleanupPatience = time.Minute

func (h *host) AddProjectCleanup(cleanup sdk.ProjectCleanup) { add(h, &h.cleanups, cleanup) }

// ProjectCleaners names the plugins that take part in deleting a project. One
// that is disabled or set aside may keep something too, so it is among them.
func (r *Registry) ProjectCleaners() (names []string) {
	for _, h := range r.hosts {
		if len(h.cleanups) > 0 {
			names = append(names, h.manifest.Name)
		}
	}
	return names
}

// CleanUpProject runs one plugin's cleanups. It fails while that plugin does not run.
func (r *Registry) CleanUpProject(ctx context.Context, plugin string, project sdk.Project) error {
	h := r.runningHost(plugin)
	if h == nil {
		return fmt.Errorf("the plugin %s is not running", plugin)
	}
	ctx, cancel := context.WithTimeout(ctx, cleanupPatience)
	defer cancel()
	for _, cleanup := range h.cleanups {
		if err := Protect(func() error { return cleanup(ctx, project) }); err != nil {
			return fmt.Errorf("the plugin %s failed: %w", plugin, err)
		}
	}
	return nil
}

func (h *host) AddAccountCleanup(cleanup func(context.Context, string) error) {
	if len(h.accountCleanup) == 0 {
		h.AddService("account cleanup", h.cleanUpAccounts)
	}
	add(h, &h.accountCleanup, cleanup)
}

// AccountDeleted has the plugins clean up soon. It never blocks.
func (r *Registry) AccountDeleted() {
	for _, h := range r.hosts {
		select {
		case h.accountDeleted <- struct{}{}:
		default:
		}
	}
}

func (h *host) cleanUpAccounts(ctx context.Context) error {
	data := h.services.Settings.Store.PluginData
	for {
		deleted, err := data.Uncleaned(ctx, h.manifest.Name)
		if err != nil {
			return err
		}
		for _, id := range deleted {
			for _, cleanup := range h.accountCleanup {
				if err := cleanup(ctx, strconv.FormatInt(id, 10)); err != nil {
					return err
				}
			}
			if err := data.NoteCleaned(ctx, h.manifest.Name, id); err != nil {
				return err
			}
		}
		select {
		case <-h.accountDeleted:
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return nil
		}
	}
}
