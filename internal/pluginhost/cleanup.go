package pluginhost

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const cleanupPatience = time.Minute

type projectCleanup struct {
	plugin string
	run    sdk.ProjectCleanup
}

func (h *host) AddProjectCleanup(cleanup sdk.ProjectCleanup) {
	h.cleanups = append(h.cleanups, projectCleanup{h.manifest.Name, cleanup})
}

// ProjectCleaners names the plugins that take part in deleting a project. One
// that was set aside may keep something too, so it is among them if it said so first.
func (r *Registry) ProjectCleaners() []string { return slices.Clone(r.cleaners) }

// CleanUpProject runs one plugin's cleanups. It fails while that plugin does not run.
func (r *Registry) CleanUpProject(ctx context.Context, plugin string, project sdk.Project) error {
	if !slices.ContainsFunc(r.statuses, func(s Status) bool { return s.Name == plugin && s.Err == nil }) {
		return fmt.Errorf("the plugin %s is not running", plugin)
	}
	ctx, cancel := context.WithTimeout(ctx, cleanupPatience)
	defer cancel()
	for _, cleanup := range r.cleanups {
		if cleanup.plugin != plugin {
			continue
		}
		if err := Protect(func() error { return cleanup.run(ctx, project) }); err != nil {
			return fmt.Errorf("the plugin %s failed: %w", plugin, err)
		}
	}
	return nil
}
