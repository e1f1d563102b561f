package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/sandboxes"
)

// inContainer runs a sandbox from an image. The container ends when its standard
// input does, so it cannot outlive the daemon.
func (p *Pool) inContainer(ctx context.Context, launch *launch, program string, l layout) error {
	engine, err := askEngine(ctx, program, l.Runtime)
	if err != nil {
		return err
	}
	name := "elowen-" + ids.New()
	a := arguments{"run", "--rm", "--interactive", "--name", name, "--pull", "never", "--log-driver", "none", "--no-healthcheck"}
	a.add("--network", "none", "--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--security-opt", "label=disable")
	a.add("--read-only", "--tmpfs", fmt.Sprintf("/tmp:exec,size=%dm", l.MemoryMib), "--env", "HOME="+l.Home, "--workdir", "/")
	a.add(inheritedLimits()...)
	a.add(engine.identity...)
	for controller, flag := range map[string]string{
		"memory": fmt.Sprintf("--memory=%dm", l.MemoryMib), "cpu": fmt.Sprintf("--cpus=%g", l.Cpus), "pids": fmt.Sprintf("--pids-limit=%d", l.Processes),
	} {
		if slices.Contains(engine.controllers, controller) {
			a.add(flag)
		}
	}
	for _, m := range append([]mount{{Source: p.program(), Target: programPath}}, l.Mounts...) {
		if strings.Contains(m.Source+m.Target, ":") {
			return fmt.Errorf("%s cannot mount %s, because of its colon", l.Runtime, m.Source)
		}
		mode := ":ro"
		if m.Writable {
			mode = ":rw"
		}
		a.add("--volume", m.Source+":"+m.Target+mode)
	}
	inner := p.inner(l, 0)
	if a.add("--entrypoint", inner[0]); filepath.IsAbs(l.Image) {
		a.add("--rootfs", l.Image+":O") // an overlay, so that mount points are not made in it
	} else {
		a.add(l.Image)
	}
	launch.command = exec.Command(program, append(a, inner[1:]...)...)
	launch.advice = fmt.Sprintf("the daemon's user must have the image (%s pull), and the image must have bash", l.Runtime)
	launch.force = func() {
		ctx, cancel := context.WithTimeout(context.Background(), startPatience)
		defer cancel()
		if output, err := exec.CommandContext(ctx, program, "kill", name).CombinedOutput(); err != nil {
			p.Logger.Warn("a container may still run", "name", name, "error", err, "output", string(output))
		}
	}
	return nil
}

// engine is what Podman or Docker can do on this server.
type engine struct {
	controllers []string
	// identity makes the container's files those of the daemon's user.
	identity []string
}

func askEngine(ctx context.Context, program, runtime string) (e engine, err error) {
	format := `{{range .Host.CgroupControllers}}{{.}} {{end}}{{if .Host.Security.Rootless}}name=rootless{{end}}`
	if runtime == sandboxes.Docker {
		format = `{{if .MemoryLimit}}memory {{end}}{{if .CPUCfsQuota}}cpu {{end}}{{if .PidsLimit}}pids {{end}}{{range .SecurityOptions}}{{.}} {{end}}`
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	complaint := new(head)
	command := exec.CommandContext(ctx, program, "info", "--format", format)
	command.Stderr = complaint
	output, err := command.Output()
	if err != nil {
		return e, fmt.Errorf("%s does not work (%w): %s", runtime, err, complaint)
	}
	facts := strings.Fields(string(output))
	rootless := slices.Contains(facts, "name=rootless")
	e.controllers = slices.DeleteFunc(slices.Clone(controllers), func(c string) bool { return !slices.Contains(facts, c) })
	e.identity = []string{"--user", "0:0"}
	if !rootless {
		e.identity[1] = strconv.Itoa(os.Geteuid()) + ":" + strconv.Itoa(os.Getegid())
	}
	if runtime == sandboxes.Podman {
		e.identity = append(e.identity, "--http-proxy=false")
		if !rootless { // root gets no user namespace unasked
			e.identity = append(e.identity, "--uidmap", "0:0:65536")
		}
	}
	return e, nil
}
