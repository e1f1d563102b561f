package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/computer"
)

type connectFlags struct {
	name                       string
	dirs                       []string
	paired, install, uninstall bool
}

func (a *app) connectCommand() *cobra.Command {
	var f connectFlags
	command := leaf("connect", "Let the agent's tools run on this computer", func(ctx context.Context, _ []string) error { return a.connectComputer(ctx, f) })
	command.Use = "connect [--name N] [--dir D]..."
	command.Long = "Pair this computer on first use, and stay connected. It appears as a project.\n" +
		"File tools are held to the directories on offer. A command that you approve runs as you."
	flags := command.Flags()
	flags.StringVar(&f.name, "name", "", "the `NAME` to pair it under (default: its host name)")
	flags.StringArrayVar(&f.dirs, "dir", nil, "offer a `DIRECTORY`; repeat for more (default: the same as last time, or this one)")
	flags.BoolVar(&f.install, "install", false, "pair it, and keep it connected as a user service")
	flags.BoolVar(&f.uninstall, "uninstall", false, "remove that service")
	flags.BoolVar(&f.paired, "paired", false, "never pair, and end quietly if revoked, as a service must")
	command.MarkFlagsMutuallyExclusive("install", "uninstall", "paired")
	return command
}

func (a *app) connectComputer(ctx context.Context, f connectFlags) error {
	link, err := a.computerLink()
	if err != nil {
		return err
	} else if f.uninstall {
		return a.uninstallService(ctx, link)
	}
	err = link.state.Update(func(p *computer.Pairing) error { return link.settle(ctx, p, f) })
	switch {
	case err != nil:
	case f.install:
		return a.installService(ctx, link)
	default:
		err = link.stay(ctx, a.reportLink(link))
	}
	switch {
	case ctx.Err() != nil: // being told to end is how it ends
		return nil
	case f.paired && errors.Is(err, errNotPaired):
		a.notef(yellow, "%v", err)
		return nil
	}
	return err
}

// settle brings a pairing in line with the flags.
func (l computerLink) settle(ctx context.Context, p *computer.Pairing, f connectFlags) (err error) {
	if len(f.dirs) == 0 && len(p.Dirs) == 0 && !f.paired {
		f.dirs = []string{"."}
	}
	if len(f.dirs) > 0 {
		if p.Dirs, err = realDirs(f.dirs); err != nil {
			return err
		}
	}
	switch {
	case p.Token == "" && f.paired:
		return errNotPaired
	case !f.paired && !l.holds(ctx, *p):
		return l.pair(ctx, p, f.name, p.Dirs)
	case f.name != "" && !strings.EqualFold(f.name, p.Name):
		return fmt.Errorf("this computer is paired as %q already: to pair it anew, first run `elowen computer revoke` on that", p.Name)
	}
	return nil
}

func realDirs(dirs []string) ([]string, error) {
	if len(dirs) > computer.MaxDirs {
		return nil, usagef("a computer offers at most %d directories", computer.MaxDirs)
	}
	resolved := make([]string, len(dirs))
	for i, dir := range dirs {
		location, err := filepath.Abs(dir)
		if err == nil {
			location, err = filepath.EvalSymlinks(location)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot offer %q: %w", dir, err)
		}
		if info, err := os.Stat(location); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot offer %q: it is not a directory", dir)
		}
		resolved[i] = location
	}
	return resolved, nil
}

// reportLink says each change once, however often the link is tried.
func (a *app) reportLink(link computerLink) func(error) {
	quiet := false
	return func(err error) {
		pairing, _ := link.state.Pairing() // it was read to connect
		switch {
		case err == nil:
			a.notef(plain, "Connected as %s, offering %s", pairing.Name, strings.Join(link.state.Dirs(), ", "))
		case errors.Is(err, errStandingBy):
			a.notef(plain, "Another elowen here has connected %s: standing by to take over.", pairing.Name)
		case !quiet:
			a.notef(yellow, "Not connected, and trying again: %v", err)
		}
		quiet = err != nil && !errors.Is(err, errStandingBy)
	}
}
