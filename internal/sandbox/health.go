package sandbox

import (
	"context"
	"os"
	"slices"

	"github.com/elowend/elowen/internal/store/sandboxes"
)

// Health is what one runtime can do on this server.
type Health struct {
	Runtime string
	// Problem is why it cannot isolate at all.
	Problem error
	// Unenforced names the limits that it cannot enforce.
	Unenforced []string
}

// HasLandlock reports whether the kernel gives sandboxes that second fence.
func (*Pool) HasLandlock() bool { return hasLandlock() }

// Examine starts an empty sandbox under bubblewrap, and asks the container
// engines that projects have chosen.
func (p *Pool) Examine(ctx context.Context) ([]Health, error) {
	b, problem := p.start(ctx, layout{Options: sandboxes.Defaults(), Root: "/tmp", Home: scratchHome})
	if problem == nil {
		b.stop()
	}
	enforced := slices.Clone(p.cgroups().controllers)
	if os.Geteuid() != 0 { // the kernel exempts root from a limit on a user's processes
		enforced = append(enforced, "pids")
	}
	all := []Health{{sandboxes.Bubblewrap, problem, limitsBeyond(enforced)}}
	runtimes, err := p.Store.Sandboxes.ContainerRuntimes(ctx)
	for _, runtime := range runtimes {
		var e engine
		program, problem := p.programFor(runtime)
		if problem == nil {
			e, problem = askEngine(ctx, program, runtime)
		}
		all = append(all, Health{runtime, problem, limitsBeyond(e.controllers)})
	}
	return all, err
}

func limitsBeyond(enforced []string) (limits []string) {
	names := map[string]string{"memory": "memory", "cpu": "CPU", "pids": "processes"}
	for _, controller := range controllers {
		if !slices.Contains(enforced, controller) {
			limits = append(limits, names[controller])
		}
	}
	return limits
}

// Online reports whether a project's runtime is installed, and did not fail the
// last time that it was started.
func (p *Pool) Online(ctx context.Context, projectID string) bool {
	options, err := p.Store.Sandboxes.Options(ctx, projectID)
	if err == nil {
		_, err = p.programFor(options.Runtime)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	y := p.yards[projectID]
	return err == nil && (y == nil || !y.failed)
}
