package conversation

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/entries"
	"github.com/elowend/elowen/plugins/sdk"
)

// version is a file's content. The zero value is that of an absent file.
type version struct {
	data   []byte
	digest string
}

func versionOf(data []byte) version { return version{data, sdk.Digest(data)} }

// restoration is file work that has been checked, and can be taken back.
type restoration struct {
	target sdk.Executor
	files  []restoredFile
	// applied counts the files that have been changed.
	applied int
}

type restoredFile struct {
	path     string
	from, to version
}

// ChangedFiles returns the files that a rewind from a message could restore.
func (s *Service) ChangedFiles(ctx context.Context, c conversations.Conversation, from int64) ([]string, error) {
	at, err := s.cutForRewind(ctx, c, from)
	if err != nil {
		return nil, err
	}
	changes, err := s.changesSince(ctx, c, at)
	return slices.Sorted(maps.Keys(changes)), err
}

// changesSince returns, by path and oldest first, the changes of what is dropped
// and those that sub-agents have made since it began.
func (s *Service) changesSince(ctx context.Context, c conversations.Conversation, at cut) (map[string][]journal.Undo, error) {
	children, err := s.Store.Conversations.Descendants(ctx, c)
	if err != nil {
		return nil, err
	}
	later := slices.Clone(at.dropped[at.madeHere():]) // an imported file must not say what to write
	for _, child := range children {
		if _, err := s.Own(ctx, c.AccountID, child.ID); err != nil {
			return nil, err
		}
		branch, err := s.Store.Entries.Branch(ctx, child.ID, entries.Range{MessagesOnly: true})
		if err != nil {
			return nil, err
		}
		later = append(later, slices.DeleteFunc(branch, func(e journal.Entry) bool {
			return e.Payload.Kind() != journal.KindResult || e.At.Before(at.dropped[0].At)
		})...)
	}
	slices.SortStableFunc(later, func(a, b journal.Entry) int { return a.At.Compare(b.At) })
	changes := map[string][]journal.Undo{}
	for _, entry := range later {
		if result, ok := entry.Payload.(*journal.Result); ok {
			for _, undo := range result.Undo {
				changes[undo.Path] = append(changes[undo.Path], undo)
			}
		}
	}
	return changes, nil
}

// planRestoration works out every file's old content, and changes none.
func (s *Service) planRestoration(ctx context.Context, owner accounts.Account, c conversations.Conversation, at cut) (plan restoration, err error) {
	changes, err := s.changesSince(ctx, c, at)
	if err != nil || len(changes) == 0 {
		return plan, err
	}
	c.PlanMode = false // which holds back the model, and not the person
	target, err := s.Projects.TargetFor(ctx, owner, c)
	if err != nil {
		return plan, err
	}
	plan.target = target.Executor
	var foreign []string
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		file := restoredFile{path: path}
		if file.from, err = readVersion(ctx, plan.target, path); err == nil {
			file.to, err = s.undoAll(c, file.from, changes[path])
		}
		switch {
		case errors.Is(err, sdk.ErrChanged):
			foreign = append(foreign, path)
		case err != nil:
			return plan, cannotRestore(path, err)
		case file.to.digest != file.from.digest:
			plan.files = append(plan.files, file)
		}
	}
	if len(foreign) > 0 {
		return plan, changedByOthers(foreign...)
	}
	return plan, nil
}

func readVersion(ctx context.Context, target sdk.Executor, path string) (version, error) {
	file, err := target.ReadChunk(ctx, path, 0, remote.MaxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return version{}, nil
	case errors.Is(err, sdk.ErrNotRegular), err == nil && (file.Path != path || file.Size > remote.MaxFileBytes):
		return version{}, sdk.ErrChanged
	}
	return versionOf(file.Data), err
}

// undoAll walks a file back through its changes. It passes over those that the
// file is behind already, as it is after an earlier rewind.
func (s *Service) undoAll(c conversations.Conversation, now version, changes []journal.Undo) (_ version, err error) {
	for i, undo := range slices.Backward(changes) {
		if now.digest == undo.After {
			now, err = s.undo(c, now, undo)
		} else if !slices.ContainsFunc(changes[:i+1], func(u journal.Undo) bool { return u.Before == now.digest }) {
			err = sdk.ErrChanged
		}
		if err != nil {
			return now, err
		}
	}
	return now, nil
}

func (s *Service) undo(c conversations.Conversation, now version, u journal.Undo) (version, error) {
	if u.Before == "" {
		return version{}, nil
	}
	if u.Stored != nil {
		file, err := s.Projects.Open(c, *u.Stored)
		if err != nil {
			return now, errors.New("its earlier content is gone")
		}
		defer func() { _ = file.Close() }()
		if u.Old, err = io.ReadAll(file); err != nil {
			return now, err
		}
	}
	if size := len(now.data); min(u.Head, u.Tail) >= 0 && max(u.Head, u.Tail) <= size {
		if before := versionOf(slices.Concat(now.data[:u.Head], u.Old, now.data[size-u.Tail:])); before.digest == u.Before {
			return before, nil
		}
	}
	return now, errors.New("the record of its earlier content is damaged")
}

// apply changes the files, and returns their paths.
func (r *restoration) apply(ctx context.Context) (paths []string, _ error) {
	for _, file := range r.files {
		if err := r.replace(ctx, file.path, file.from, file.to); errors.Is(err, sdk.ErrChanged) {
			return nil, changedByOthers(file.path)
		} else if err != nil {
			return nil, cannotRestore(file.path, err)
		}
		paths, r.applied = append(paths, file.path), r.applied+1
	}
	return paths, nil
}

// revert takes back what apply has done. A file for which that fails stays
// restored, and the next try passes over it.
func (r *restoration) revert(ctx context.Context) {
	for _, file := range r.files[:r.applied] {
		_ = r.replace(ctx, file.path, file.to, file.from)
	}
}

func (r *restoration) replace(ctx context.Context, path string, from, to version) error {
	if to.digest == "" {
		return r.target.RemoveFile(ctx, path, from.digest)
	}
	return r.target.WriteFile(ctx, path, to.data, from.digest)
}

func changedByOthers(paths ...string) error {
	const named = 10
	list := strings.Join(paths[:min(len(paths), named)], ", ")
	if len(paths) > named {
		list += " and more"
	}
	return fault.New(fault.Conflict, "file_changed", "nothing was rewound, because a command or someone else has changed %s: rewind without restoring files", list)
}

func cannotRestore(path string, err error) error {
	if fault.From(err) != nil {
		return err
	}
	return fault.New(fault.Conflict, "restore_failed", "nothing was rewound, because %s cannot be restored: %v", path, err)
}
