package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/daemon"
	"github.com/elowend/elowen/internal/home"
)

const (
	dialPatience = 20 * time.Second
	// mostNames bounds the search for a name that no project has.
	mostNames = 20
)

var (
	errNotPaired  = errors.New("this computer is not paired, has been revoked, or its account is disabled: run `elowen connect` to pair it")
	errStandingBy = errors.New("another process has the link")
)

// computerLink is this machine as a computer of the daemon that commands go to.
type computerLink struct {
	*app
	state    computer.State
	userHome string
	// Its daemon is at url, or else is that of home. A later login does not change which.
	url, home string
}

func (a *app) computerLink() (l computerLink, err error) {
	if runtime.GOOS == "windows" {
		return l, errors.New("tools run on Linux and macOS alone: on Windows, use elowen inside WSL")
	}
	if l.userHome, err = a.userHome(); err != nil {
		return l, err
	}
	// This home's own daemon may have another port after a restart.
	dir, err := home.Find(a.Getenv)
	if l.home = string(dir); a.elsewhere() {
		l.url, err = a.address()
	}
	if err != nil {
		return l, err
	}
	l.app = a
	l.state, err = computer.StateOf(l.userHome, cmp.Or(l.url, l.home))
	return l, err
}

// holds reports whether a pairing is still good, and is this account's. If the
// daemon cannot be asked, connecting will tell.
func (l computerLink) holds(ctx context.Context, p computer.Pairing) bool {
	daemon, err := l.connect()
	if p.Token == "" || err != nil {
		return p.Token != ""
	}
	ctx, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	var own contract.List[contract.Computer]
	return daemon.Call(ctx, http.MethodGet, computersPath, nil, &own) != nil ||
		slices.ContainsFunc(own.Items, func(c contract.Computer) bool { return c.ID == p.ID && !c.Revoked })
}

// pair takes the name that is asked for or, failing that, one like the machine's.
func (l computerLink) pair(ctx context.Context, p *computer.Pairing, name string, dirs []string) error {
	want := contract.NewComputer{Name: cmp.Or(name, p.Name, machineName()), Dirs: dirs}
	for n := 2; ; n++ {
		var paired contract.PairedComputer
		err := l.call(ctx, http.MethodPost, computersPath, want, &paired)
		if err == nil {
			p.ID, p.Name, p.Token = paired.ID, paired.Name, paired.Token
		}
		if name != "" || n > mostNames || !client.HasCode(err, "project_exists") {
			return err
		}
		want.Name = fmt.Sprintf("%s-%d", machineName(), n)
	}
}

// stay keeps the link up until ctx ends, or the computer is revoked.
func (l computerLink) stay(ctx context.Context, changed func(error)) error {
	if err := daemon.Conceal(); err != nil { // its commands must not read its tokens
		return err
	}
	release, err := l.state.Hold(ctx, func() { changed(errStandingBy) })
	defer release()
	if err != nil {
		return err
	}
	device := computer.Device{
		Home: l.userHome, Dirs: l.state.Dirs, Dial: l.dial, Changed: changed,
		Refused: func(err error) bool {
			return errors.Is(err, errNotPaired) || client.HasStatus(err, http.StatusUnprocessableEntity)
		},
	}
	if dir, err := home.Find(l.Getenv); err == nil {
		device.Denied = dir.Private()
	}
	return device.Run(ctx)
}

func (l computerLink) dial(ctx context.Context) (io.ReadWriteCloser, error) {
	pairing, err := l.state.Pairing()
	if err != nil {
		return nil, err
	}
	address := l.url
	if address == "" {
		own, err := l.localClient()
		if err != nil {
			return nil, err
		}
		address = own.URL
	}
	ctx, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	offer := url.Values{"dir": l.state.Dirs(), "system": {runtime.GOOS + "/" + runtime.GOARCH}, "version": {l.Version}}
	conn, err := (&client.Client{URL: address, Token: pairing.Token}).Socket(ctx, contract.ConnectPath+"?"+offer.Encode())
	if client.HasCode(err, "invalid_token") || client.HasCode(err, "unauthenticated") {
		return nil, errNotPaired
	} else if err != nil {
		return nil, err
	}
	return computer.Stream(conn), nil
}

// remoteTools reports whether this directory is out of the daemon's own reach.
func (a *app) remoteTools() bool {
	if _, parsed, valid := daemonURL(a.env("ELOWEN_URL")); valid {
		return !isLoopback(parsed)
	}
	return a.loggedIn()
}

// lend makes this machine a computer, with a directory on offer, until the
// command ends. It returns the computer's project.
func (a *app) lend(ctx context.Context, dir string) (projectID string, err error) {
	link, err := a.computerLink()
	if err != nil {
		return "", err
	}
	takeBack, err := link.state.Lend(dir)
	if a.atExit = append(a.atExit, takeBack); err != nil {
		return "", err
	}
	if err := link.connectBriefly(ctx, dir); err != nil {
		return "", err
	}
	pairing, err := link.state.Pairing()
	return pairing.ID, err
}

func (l computerLink) connectBriefly(ctx context.Context, dir string) error {
	err := l.state.Update(func(p *computer.Pairing) error {
		if l.holds(ctx, *p) {
			return nil
		}
		return l.pair(ctx, p, "", []string{dir})
	})
	if err != nil {
		return err
	}
	first := make(chan error, 1)
	tell := func(err error) {
		select {
		case first <- err:
		default:
		}
	}
	// An interrupt must still find the link up, to stop what runs here.
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	var staying sync.WaitGroup
	staying.Go(func() { tell(l.stay(lasting, tell)) })
	l.atExit = append(l.atExit, func() {
		end()
		staying.Wait()
	})
	select {
	case err = <-first:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(err, errStandingBy) {
		return nil
	}
	return err
}

// lendFor lends this directory if a conversation is on this computer. The daemon
// does not get to choose which.
func (a *app) lendFor(ctx context.Context, c contract.Conversation) error {
	link, err := a.computerLink()
	if err != nil {
		return nil // so it is no computer
	}
	if pairing, err := link.state.Pairing(); err != nil || pairing.ID != c.ProjectID {
		return err
	}
	dir, err := workingDirectory()
	if err == nil {
		_, err = a.lend(ctx, dir)
	}
	return err
}
