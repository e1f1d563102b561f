package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// tuning goes into a new cluster's postgresql.conf, where its owner can change it.
const tuning = `
# Elowen: a small server for one application.
shared_buffers = 32MB
max_connections = 100
max_logical_replication_workers = 0
jit = off
log_checkpoints = off
pg_stat_statements.max = 1000
`

// provision makes sure that there is a complete data directory. It returns the
// binaries if it had to find them.
func (c *Cluster) provision(ctx context.Context, lock *os.File) (binaries *Installation, err error) {
	major, err := c.dataMajor()
	if errors.Is(err, fs.ErrNotExist) {
		if c.record.Major != 0 {
			return nil, fmt.Errorf("the database's files are missing from %s: restore them, or remove %s to start with an empty database",
				c.dataDir(), c.dir)
		}
		found, findErr := c.machine.provide(ctx, c.owner, 0, "")
		if findErr != nil {
			return nil, findErr
		}
		binaries, major, err = &found, found.Major, c.create(ctx, found, lock)
	}
	if err != nil || major == c.record.Major {
		return binaries, err
	}
	c.record.Major = major
	return binaries, c.save()
}

// dataMajor reads the version that the data directory was made by.
func (l *layout) dataMajor() (int, error) {
	text, err := os.ReadFile(filepath.Join(l.dataDir(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("read the database's version: %w", err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("PG_VERSION in %s is damaged: %w", l.dataDir(), err)
	}
	return major, nil
}

// create builds the data directory under another name and renames it last, so
// that an interrupted attempt is never taken for a cluster.
func (c *Cluster) create(ctx context.Context, binaries Installation, lock *os.File) error {
	c.machine.say("Creating a PostgreSQL %d database in %s", binaries.Major, c.storage)
	if err := c.openStorage(); err != nil {
		return err
	}
	draft := c.dataDir() + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return fmt.Errorf("remove a half-made database: %w", err)
	}
	if err := c.privateDir(draft); err != nil {
		return fmt.Errorf("create the database directory: %w", err)
	}
	initdb := c.owner.command(ctx, binaries.program("initdb"), "--pgdata", draft, "--username", role,
		"--auth-local=peer", "--auth-host=reject", "--encoding=UTF8", "--locale=C", "--lc-ctype="+unicodeLocale())
	if err := runHolding(initdb, lock); err != nil {
		return fmt.Errorf("run initdb: %w", errors.Join(ctx.Err(), err))
	}
	single := c.owner.command(ctx, binaries.program("postgres"), "--single", "-D", draft, "-c", "exit_on_error=on", "postgres")
	single.Stdin = strings.NewReader("CREATE DATABASE " + database + "\n")
	if err := runHolding(single, lock); err != nil {
		return fmt.Errorf("create the database: %w", errors.Join(ctx.Err(), err))
	}
	if err := tune(draft, binaries.Major); err != nil {
		return fmt.Errorf("configure the database: %w", err)
	}
	return renameDurably(draft, c.dataDir())
}

// unicodeLocale classifies letters for search. Sorting stays bytewise, so that
// no upgrade of the C library can invalidate an index.
func unicodeLocale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

func tune(dataDir string, major int) error {
	file, err := os.OpenFile(filepath.Join(dataDir, "postgresql.conf"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	text := tuning
	if major >= 18 {
		text += "io_method = sync\n" // saves three idle processes
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// admitDaemon lets the daemon's system user, and no other, connect.
func (c *Cluster) admitDaemon() error {
	name := strings.ReplaceAll(userName(os.Geteuid()), `"`, `""`)
	for file, text := range map[string]string{
		"pg_hba.conf":   "local all " + role + " peer map=daemon\nlocal replication " + role + " peer map=daemon\n",
		"pg_ident.conf": `daemon "` + name + `" ` + role + "\n",
	} {
		path := filepath.Join(c.dataDir(), file)
		if current, err := os.ReadFile(path); err != nil || string(current) != text {
			if err := replaceFile(path, []byte(text)); err != nil {
				return err
			}
		}
		if err := c.owner.own(path); err != nil {
			return err
		}
	}
	return nil
}
