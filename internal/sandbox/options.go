package sandbox

import (
	"context"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/store/sandboxes"
	"github.com/elowend/elowen/plugins/sdk"
)

// Configure changes a project's options, and stops the sandboxes that have the
// old ones. Only an administrator's change may widen what they can do.
func (p *Pool) Configure(ctx context.Context, project projects.Project, admin bool, change func(*sandboxes.Options)) error {
	err := p.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := p.Store.Settings.Lock(ctx); err != nil {
			return err
		}
		before, err := p.Store.Sandboxes.Options(ctx, project.ID)
		if err != nil {
			return err
		}
		after := before
		if change(&after); !admin && widens(before, after) {
			return fault.New(fault.Forbidden, "admin_required", "only an administrator can allow the network, raise a limit, or choose the runtime and image")
		} else if problem := problemWith(project, after); problem != "" {
			return fault.New(fault.Invalid, "invalid_project", "%s", problem)
		} else if err := p.Store.Sandboxes.SetOptions(ctx, project.ID, after); err != nil {
			return err
		}
		return p.Store.Audit.Record(ctx, "project.configure", project.Name, audit.Detail{
			"network": after.Network, "runtime": after.Runtime, "image": after.Image,
			"memoryMiB": after.MemoryMib, "cpus": after.Cpus, "processes": after.Processes,
		})
	})
	if err == nil {
		y := p.yard(project.ID)
		p.locked(func() { y.failed = false })
		p.Review(context.WithoutCancel(ctx))
	}
	return err
}

func widens(before, after sandboxes.Options) bool {
	return after.Network && !before.Network || after.Runtime != before.Runtime || after.Image != before.Image ||
		after.MemoryMib > before.MemoryMib || after.Cpus > before.Cpus || after.Processes > before.Processes
}

func problemWith(project projects.Project, o sandboxes.Options) string {
	container := o.Runtime != sandboxes.Bubblewrap
	switch {
	case container && project.Kind != string(sdk.ProjectManaged):
		return "only a managed project runs in a container"
	case container && o.Image == "":
		return o.Runtime + " needs an image"
	case !container && o.Image != "":
		return "an image needs the runtime podman or docker"
	case strings.HasPrefix(o.Image, "-") || strings.ContainsFunc(o.Image, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return "an image's name has no spaces, and does not begin with a dash"
	case filepath.IsAbs(o.Image) && o.Runtime != sandboxes.Podman:
		return "only podman takes a directory as its image"
	}
	return ""
}
