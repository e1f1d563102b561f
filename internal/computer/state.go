package computer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/ids"
)

// takeoverEvery is how often a process that stands by tries for the link.
const takeoverEvery = 250 * time.Millisecond

// Pairing is what makes this machine one daemon's computer.
type Pairing struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Token string `json:"token"`
	// Dirs are on offer whenever it is connected.
	Dirs []string `json:"dirs"`
}

// State is the directory in which this machine keeps its pairing with one
// daemon. Several processes share it: one holds the link, and each can lend a
// directory for as long as it lives.
type State string

// StateOf returns the state for a daemon, which any lasting text can name.
func StateOf(userHome, daemon string) (State, error) {
	dir := filepath.Join(userHome, StateDir, "pairings", fmt.Sprintf("%.8x", sha256.Sum256([]byte(daemon))))
	return State(dir), os.MkdirAll(dir, 0o700)
}

func (s State) file(name string) string { return filepath.Join(string(s), name) }

// Pairing is zero until the machine is paired.
func (s State) Pairing() (p Pairing, err error) {
	if err = home.ReadJSON(s.file("pairing.json"), &p); errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	return p, err
}

// Update changes the pairing, while no other process does.
func (s State) Update(change func(*Pairing) error) error {
	lock := flock.New(s.file("pairing.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // the process's end unlocks it too
	p, err := s.Pairing()
	if err == nil {
		err = change(&p)
	}
	if err != nil {
		return err
	}
	return home.WriteJSON(s.file("pairing.json"), p)
}

// Hold waits until no other process has the link, and calls standing by if one does.
func (s State) Hold(ctx context.Context, standingBy func()) (release func(), err error) {
	lock := flock.New(s.file("link.lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		standingBy()
		_, err = lock.TryLockContext(ctx, takeoverEvery)
	}
	return func() { _ = lock.Close() }, err
}

// Lend offers a directory until it is taken back, or this process ends.
func (s State) Lend(dir string) (takeBack func(), err error) {
	name := s.file(ids.New() + ".lent")
	lock := flock.New(name + ".new")
	takeBack = func() { _, _ = os.Remove(name), lock.Close() } // whoever finds it unlocked removes it
	if err = lock.Lock(); err == nil {
		err = os.WriteFile(lock.Path(), []byte(dir), 0o600)
	}
	if err == nil {
		err = os.Rename(lock.Path(), name)
	}
	return takeBack, err
}

// Dirs returns all that is on offer now.
func (s State) Dirs() []string {
	pairing, _ := s.Pairing() // what cannot be read is not on offer
	dirs := pairing.Dirs
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lent") {
			if dir, live := lent(s.file(entry.Name())); live && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func lent(name string) (dir string, live bool) {
	lock := flock.New(name, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }() // it was only a probe
	if abandoned, err := lock.TryRLock(); abandoned || err != nil {
		_ = os.Remove(name)
		return "", false
	}
	data, err := os.ReadFile(name)
	return string(data), err == nil
}
