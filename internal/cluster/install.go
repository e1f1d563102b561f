package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const (
	condaMajor       = 18
	installTimeout   = 15 * time.Minute
	progressInterval = 5 * time.Second
)

func condaPrefix(cache string) string {
	return filepath.Join(cache, "postgresql-"+strconv.Itoa(condaMajor))
}

// A conda prefix cannot be built elsewhere and renamed, so a file beside it
// marks it until it is complete.
func unfinishedMark(prefix string) string { return prefix + ".unfinished" }
func unfinished(prefix string) bool       { return exists(unfinishedMark(prefix)) }

// ownCache is where this user installs to, or "" when it has no home.
func (m machine) ownCache() string {
	if os.Geteuid() == 0 {
		return m.cacheDir
	}
	if cache := m.getenv("XDG_CACHE_HOME"); filepath.IsAbs(cache) {
		return filepath.Join(cache, "elowen")
	}
	if home := m.getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, ".cache", "elowen")
	}
	return ""
}

// install gets PostgreSQL and pgvector from conda-forge, unless another process
// did so while this one waited for the lock.
func (m machine) install(ctx context.Context, conda string, owner account) (Installation, error) {
	cache := m.ownCache()
	if cache == "" {
		return Installation{}, errors.New("there is nowhere to install PostgreSQL, because HOME is not set")
	}
	if err := passableDir(cache); err != nil {
		return Installation{}, fmt.Errorf("create a cache for PostgreSQL: %w", err)
	}
	prefix := condaPrefix(cache)
	bin := filepath.Join(prefix, "bin")
	defer m.showProgress(fmt.Sprintf("Installing PostgreSQL %d and pgvector from conda-forge into %s", condaMajor, prefix))()
	lock, err := lockFile(ctx, prefix+".lock")
	if err != nil {
		return Installation{}, err
	}
	defer lock.Close()
	if unfinished(prefix) || !exists(filepath.Join(bin, "postgres")) {
		if err := createPrefix(ctx, conda, prefix, lock); err != nil {
			return Installation{}, fmt.Errorf("installing with %s failed: %w", filepath.Base(conda), err)
		}
	}
	return inspect(ctx, bin, owner, condaMajor)
}

func createPrefix(ctx context.Context, conda, prefix string, lock *os.File) error {
	if err := replaceFile(unfinishedMark(prefix), nil); err != nil {
		return err
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	// The server's user has to read the files, whatever the daemon's umask is.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `umask 022 && exec "$@"`, "sh",
		conda, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		"postgresql="+strconv.Itoa(condaMajor), "pgvector")
	detach(cmd, account{})
	if err := runHolding(cmd, lock); err != nil {
		return err
	}
	return os.Remove(unfinishedMark(prefix))
}

// showProgress announces work and counts its time until stop is called.
func (m machine) showProgress(what string) (stop func()) {
	m.say("%s", what)
	began, done := time.Now(), make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(progressInterval):
				m.say("  still installing (%s)", time.Since(began).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// installCommand is the shell command that installs a server of the given
// major version (zero for the system's own), or "" on an unknown system.
func (m machine) installCommand(major int) string {
	sudo := "sudo "
	if os.Geteuid() == 0 {
		sudo = ""
	}
	var version, dashVersion string
	if major != 0 {
		version = strconv.Itoa(major)
		dashVersion = "-" + version
	}
	switch filepath.Base(m.lookPath("apt-get", "dnf", "zypper", "apk", "pacman", "brew")) {
	case "apt-get":
		return sudo + "apt-get update && " + sudo + "apt-get install -y postgresql" + dashVersion
	case "dnf":
		return fmt.Sprintf("%sdnf install -y postgresql%s-server postgresql%[2]s-contrib", sudo, version)
	case "zypper":
		return fmt.Sprintf("%szypper install -y postgresql%s-server postgresql%[2]s-contrib", sudo, version)
	case "apk":
		return fmt.Sprintf("%sapk add postgresql%s postgresql%[2]s-contrib", sudo, version)
	case "pacman":
		if major == 0 { // Arch has only the newest version
			return sudo + "pacman -S --noconfirm postgresql"
		}
	case "brew":
		return fmt.Sprintf("brew install postgresql@%d pgvector", cmp.Or(major, condaMajor))
	}
	return ""
}
