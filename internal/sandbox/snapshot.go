package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/ids"
)

const (
	maxSnapshots = 10
	labelFile    = "snapshot.json"
)

// ErrNoSnapshot means that a project has no snapshot with the given id.
var ErrNoSnapshot = fault.New(fault.NotFound, "snapshot_not_found", "there is no such snapshot")

// Snapshot is a copy of a managed project's files and home directory. It is a
// directory that appears whole or not at all, so no row needs to agree with it.
type Snapshot struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Bytes     int64     `json:"bytes"`
	CreatedAt time.Time `json:"createdAt"`
}

// Snapshots returns a project's snapshots, oldest first.
func (p *Pool) Snapshots(projectID string) (all []Snapshot, err error) {
	e := p.estate(projectID)
	entries, err := os.ReadDir(e.join(snapshotsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		var s Snapshot
		if err := home.ReadJSON(e.join(snapshotsDir, entry.Name(), labelFile), &s); err != nil {
			s.Name = "(damaged)" // listed, so that it can be deleted
		}
		s.ID = entry.Name()
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b Snapshot) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return all, nil
}

// withScratch does a project's only work on snapshots, with a path that is free
// before it and cleared after it.
func (p *Pool) withScratch(ctx context.Context, projectID string, work func(y *yard, e estate, scratch string) error) error {
	y, e := p.yard(projectID), p.estate(projectID)
	return y.copying.during(ctx, func() error {
		if err := errors.Join(y.gate.during(ctx, e.prepare), removeTree(e.join(scratchDir))); err != nil {
			return err
		}
		return errors.Join(work(y, e, e.join(scratchDir)), removeTree(e.join(scratchDir)))
	})
}

// TakeSnapshot copies a project as it is. Its commands go on meanwhile.
func (p *Pool) TakeSnapshot(ctx context.Context, projectID, name string) (Snapshot, error) {
	s := Snapshot{ID: ids.New(), Name: name}
	err := p.withScratch(ctx, projectID, func(_ *yard, e estate, scratch string) error {
		existing, err := p.Snapshots(projectID)
		if err != nil {
			return err
		} else if len(existing) >= maxSnapshots {
			return fault.New(fault.Conflict, "snapshot_limit", "a project has at most %d snapshots: delete one first", maxSnapshots)
		}
		s.CreatedAt = time.Now().UTC()
		if s.Bytes, err = copyPersistent(ctx, string(e), scratch); err != nil {
			return err
		}
		label, _ := json.Marshal(s) // strings, a number and a present time always encode
		if err := errors.Join(os.WriteFile(filepath.Join(scratch, labelFile), label, 0o600), os.MkdirAll(e.join(snapshotsDir), 0o700)); err != nil {
			return err
		}
		return publish(scratch, e.join(snapshotsDir, s.ID))
	})
	return s, err
}

// RestoreSnapshot replaces a project's files and home directory, and ends what
// runs there. After a crash, the project is wholly as before or wholly restored.
func (p *Pool) RestoreSnapshot(ctx context.Context, projectID, id string) error {
	return p.withSnapshot(ctx, projectID, id, func(y *yard, e estate, scratch string) error {
		if _, err := copyPersistent(ctx, e.join(snapshotsDir, id), scratch); err != nil {
			return err
		}
		return p.vacated(ctx, y, func() error {
			if err := publish(scratch, e.join(restoredDir)); err != nil {
				return err
			}
			return e.finishRestore()
		})
	})
}

// DeleteSnapshot removes a snapshot.
func (p *Pool) DeleteSnapshot(ctx context.Context, projectID, id string) error {
	return p.withSnapshot(ctx, projectID, id, func(_ *yard, e estate, scratch string) error {
		return os.Rename(e.join(snapshotsDir, id), scratch)
	})
}

// withSnapshot lets no id become a path unless it is a snapshot's.
func (p *Pool) withSnapshot(ctx context.Context, projectID, id string, work func(y *yard, e estate, scratch string) error) error {
	return p.withScratch(ctx, projectID, func(y *yard, e estate, scratch string) error {
		all, err := p.Snapshots(projectID)
		if err != nil {
			return err
		} else if !slices.ContainsFunc(all, func(s Snapshot) bool { return s.ID == id }) {
			return ErrNoSnapshot
		}
		return work(y, e, scratch)
	})
}

func copyPersistent(ctx context.Context, from, to string) (total int64, err error) {
	for _, part := range persistent {
		bytes, err := copyTree(ctx, filepath.Join(from, part), filepath.Join(to, part))
		if err != nil {
			return 0, fault.New(fault.Conflict, "snapshot_failed", "the project's %s directory could not be copied, and nothing has changed: %v", part, err)
		}
		total += bytes
	}
	return total, nil
}

// publish gives a directory its name once all of it is on disk.
func publish(scratch, name string) error {
	if err := flushDir(scratch); err != nil {
		return err
	}
	if err := os.Rename(scratch, name); err != nil {
		return err
	}
	return flushDir(name)
}
