package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/sandboxes"
)

const cpuPeriod = 100_000 // microseconds

// controllers are the kernel's names for what a project limits.
var controllers = []string{"memory", "cpu", "pids"}

// cgroups is a part of the cgroup v2 tree that is the daemon's to divide. The
// zero value limits nothing.
type cgroups struct {
	dir         string
	controllers []string
}

// divide takes over a cgroup. One that passes controllers on cannot hold
// processes, so the daemon's move to a cgroup below it.
func divide(dir string) cgroups {
	offered, _ := os.ReadFile(filepath.Join(dir, "cgroup.controllers")) // unreadable, it offers none
	members, _ := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
	own := cgroup(filepath.Join(dir, "daemon"))
	if os.MkdirAll(string(own), 0o755) != nil {
		return cgroups{}
	}
	for pid := range strings.FieldsSeq(string(members)) {
		_ = own.set("cgroup.procs", pid) // it may have ended; if it stays, the next step fails
	}
	c := cgroups{dir: dir}
	for name := range strings.FieldsSeq(string(offered)) {
		if slices.Contains(controllers, name) && cgroup(dir).set("cgroup.subtree_control", "+"+name) == nil {
			c.controllers = append(c.controllers, name)
		}
	}
	return c
}

// cgroup is the directory of one, or empty for none.
type cgroup string

func (c cgroups) create(o sandboxes.Options) (cgroup, error) {
	if len(c.controllers) == 0 {
		return "", nil
	}
	group := cgroup(filepath.Join(c.dir, "sandbox-"+ids.New()))
	err := os.Mkdir(string(group), 0o755)
	limits := map[string]string{
		"memory": strconv.FormatInt(int64(o.MemoryMib)<<20, 10),
		"cpu":    fmt.Sprintf("%.0f %d", o.Cpus*cpuPeriod, cpuPeriod),
		"pids":   strconv.Itoa(int(o.Processes)),
	}
	for _, name := range c.controllers {
		err = errors.Join(err, group.set(name+".max", limits[name]))
	}
	if err != nil {
		group.remove()
		return "", fmt.Errorf("set its limits: %w", err)
	}
	_ = group.set("memory.swap.max", "0") // absent without swap
	return group, nil
}

func (g cgroup) set(file, value string) error {
	return os.WriteFile(filepath.Join(string(g), file), []byte(value), 0o644)
}

func (g cgroup) admit(pid int) error {
	if g == "" {
		return nil
	}
	return g.set("cgroup.procs", strconv.Itoa(pid))
}

func (g cgroup) remove() {
	if g != "" {
		_ = os.Remove(string(g)) // or else it goes with the service
	}
}
