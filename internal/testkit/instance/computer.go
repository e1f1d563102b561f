package instance

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
)

// Computer is a real `elowen connect`, with a home and a directory of its own,
// behind a relay.
type Computer struct {
	// ID is also its project's.
	ID        string
	Home, Dir string
	Log       *Log

	instance *Instance
	token    string
	name     string
	relay    *Relay
	process  *exec.Cmd
}

// Pair connects a new computer of a session's account, and returns once it is online.
func (i *Instance) Pair(owner *Session, name string) *Computer {
	i.T.Helper()
	root, err := filepath.EvalSymlinks(i.T.TempDir())
	require.NoError(i.T, err)
	dir, err := filepath.EvalSymlinks(i.T.TempDir())
	require.NoError(i.T, err)
	c := &Computer{Home: root, Dir: dir, Log: new(Log), instance: i, token: owner.Client.Token, name: name}
	c.relay, err = StartRelay(i.Client.URL)
	require.NoError(i.T, err)
	i.T.Cleanup(c.relay.Close)
	i.T.Cleanup(c.Quit)
	c.Start()
	require.NoError(i.T, c.Log.Await(i.Context, "Connected as"), c.Log)
	var own contract.List[contract.Computer]
	owner.Call(http.MethodGet, "/computers", nil, &own)
	c.ID = own.Items[slices.IndexFunc(own.Items, func(o contract.Computer) bool { return o.Name == name })].ID
	c.Await(true)
	return c
}

// Command prepares the real binary on this computer.
func (c *Computer) Command(args ...string) *exec.Cmd {
	cmd := c.instance.Command(args...)
	cmd.Dir = c.Dir
	cmd.Env = append(CleanEnv(), "HOME="+c.Home, "ELOWEN_URL="+c.relay.URL(), "ELOWEN_TOKEN="+c.token)
	return cmd
}

// Start runs `elowen connect`, which offers its directory and any others.
func (c *Computer) Start(others ...string) {
	c.process = c.Command("connect", "--name", c.name, "--dir", c.Dir)
	for _, dir := range others {
		c.process.Args = append(c.process.Args, "--dir", dir)
	}
	c.process.Stdout, c.process.Stderr = c.Log, c.Log
	require.NoError(c.instance.T, c.process.Start())
}

// Quit ends `elowen connect`, as Ctrl+C does.
func (c *Computer) Quit() {
	if c.process != nil {
		_ = c.process.Process.Signal(syscall.SIGTERM) // it may have ended by itself
		c.Wait()
	}
}

// Wait returns the exit code of `elowen connect`.
func (c *Computer) Wait() int {
	process := c.process
	c.process = nil
	_ = process.Wait() // the code says it
	return process.ProcessState.ExitCode()
}

// Cut drops its link, and returns once the daemon has noticed.
func (c *Computer) Cut() {
	c.relay.Cut()
	c.Await(false)
}

// Reconnect lets it reach the daemon, wherever that listens now.
func (c *Computer) Reconnect() { c.relay.Restore(c.instance.Client.URL) }

// Restore is [Computer.Reconnect], and returns once it is online.
func (c *Computer) Restore() {
	c.Reconnect()
	c.Await(true)
}

// Await returns once the daemon has the computer online, or offline.
func (c *Computer) Await(online bool) {
	owner := c.instance.Bearer(c.token)
	feed := owner.Follow("/events", "")
	defer feed.Close()
	feed.Until(nil, contract.EventRetryPolicy)
	for {
		var own contract.List[contract.Computer]
		owner.Call(http.MethodGet, "/computers", nil, &own)
		if slices.ContainsFunc(own.Items, func(o contract.Computer) bool { return o.ID == c.ID && o.Online == online }) {
			return
		}
		feed.Until(nil, contract.EventComputer)
	}
}
