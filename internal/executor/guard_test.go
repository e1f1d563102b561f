//go:build linux

package executor

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/elowend/elowen/plugins/sdk"
)

// project has a secret beside it, and the instance's home inside it.
func project(t *testing.T) (root string, host *Host) {
	base := t.TempDir()
	root = base + "/project"
	put(t, base, map[string]string{
		"project/a.txt": "plain\n", "project/.elowen/key": "SECRET\n", "project-other/key": "SECRET\n",
	})
	return root, New(Scope{
		WorkDir: root, Roots: []string{root}, Denied: []string{root + "/.elowen", root + "/token"},
		OutputDir: root + "/.elowen/output/c1",
	})
}

func put(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func TestEveryOperationIsGuarded(t *testing.T) {
	t.Parallel()
	root, host := project(t)
	for name, target := range map[string]string{
		"out": "../project-other", "file": "../project-other/key", "dangling": "../project-other/new",
		"chain": "dangling", "home": ".elowen",
	} {
		require.NoError(t, os.Symlink(target, root+"/"+name))
	}
	for path, want := range map[string]error{
		"../project-other/key": sdk.ErrOutsideRoots, root + "-other/key": sdk.ErrOutsideRoots,
		"out": sdk.ErrOutsideRoots, "out/key": sdk.ErrOutsideRoots, "file": sdk.ErrOutsideRoots,
		"out/../a.txt": sdk.ErrOutsideRoots, "absent/../out/key": sdk.ErrOutsideRoots,
		"dangling": sdk.ErrOutsideRoots, "chain": sdk.ErrOutsideRoots, "out/new/deep": sdk.ErrOutsideRoots,
		".elowen": sdk.ErrProtected, "./.elowen//key": sdk.ErrProtected, "home/key": sdk.ErrProtected,
		"token": sdk.ErrProtected, ".elowen/output/c2/x": sdk.ErrProtected, ".elowen/output/c1/../../key": sdk.ErrProtected,
	} {
		ctx := t.Context()
		for _, err := range []error{
			second(host.Resolve(ctx, path)),
			second(host.ReadFile(ctx, path, 100)),
			second(host.ReadChunk(ctx, path, 0, 100)),
			second(host.ReadPDF(ctx, path)),
			host.WriteFile(ctx, path, nil, ""),
			host.AppendFile(ctx, path, nil, 0),
			host.RemoveFile(ctx, path, sdk.Digest([]byte("SECRET\n"))),
			second(host.ListDir(ctx, path, 10)),
			second(host.Glob(ctx, sdk.GlobQuery{Pattern: "*", Path: path})),
			second(host.Glob(ctx, sdk.GlobQuery{Pattern: path + "/*"})),
			second(host.Grep(ctx, sdk.GrepQuery{Pattern: "S", Path: path})),
			second(host.Start(ctx, sdk.Command{Script: "true", Dir: path}, io.Discard)),
		} {
			assert.ErrorIs(t, err, want, path)
		}
	}
	assert.NoFileExists(t, root+"-other/new")

	found, err := host.Grep(t.Context(), sdk.GrepQuery{Pattern: "SECRET", Limit: 10})
	require.NoError(t, err)
	assert.Zero(t, found)
	named, err := host.Glob(t.Context(), sdk.GlobQuery{Pattern: "**/key", Limit: 10})
	require.NoError(t, err)
	assert.Zero(t, named)
	listing, err := host.ListDir(t.Context(), ".", 1)
	require.NoError(t, err)
	assert.Equal(t, sdk.Listing{Total: 6, Entries: []sdk.DirEntry{{Name: "a.txt", Kind: sdk.KindFile, Size: 6}}}, listing)
}

func second[T any](_ T, err error) error { return err }

func TestScopeMayBeNamedThroughSymlinks(t *testing.T) {
	t.Parallel()
	root, _ := project(t)
	alias := root + "-alias"
	require.NoError(t, os.Symlink(root, alias))
	host := New(Scope{WorkDir: alias, Roots: []string{alias + "/"}, Denied: []string{alias + "/.elowen"}})
	resolved, err := host.Resolve(t.Context(), "new/../b.txt")
	require.NoError(t, err)
	assert.Equal(t, root+"/b.txt", resolved)
	assert.ErrorIs(t, second(host.Resolve(t.Context(), root+"/.elowen/key")), sdk.ErrProtected)
}

func TestScopeWithoutRootsRefusesAll(t *testing.T) {
	t.Parallel()
	root, _ := project(t)
	for _, scope := range []Scope{{}, {WorkDir: root}, {WorkDir: root, Roots: []string{""}}} {
		assert.ErrorIs(t, second(New(scope).Resolve(t.Context(), root+"/a.txt")), sdk.ErrOutsideRoots)
	}
}

func TestBadPaths(t *testing.T) {
	t.Parallel()
	root, host := project(t)
	require.NoError(t, os.Symlink("loop", root+"/loop"))
	assert.ErrorIs(t, second(host.ReadFile(t.Context(), "loop", 9)), unix.ELOOP)
	assert.ErrorIs(t, second(host.ReadFile(t.Context(), "no/such", 9)), fs.ErrNotExist)
	assert.ErrorIs(t, second(host.ReadFile(t.Context(), "a.txt", 5)), sdk.ErrTooLarge)
	assert.ErrorContains(t, second(host.ReadFile(t.Context(), "a\x00b", 9)), "NUL")
	assert.ErrorIs(t, second(host.Resolve(t.Context(), strings.Repeat("n", 300))), unix.ENAMETOOLONG)
	assert.ErrorIs(t, second(host.Resolve(t.Context(), "/proc/self/root"+root)), sdk.ErrProtected)
	assert.ErrorIs(t, host.WriteFile(t.Context(), "new/", nil, ""), sdk.ErrNotRegular)
}

func TestSwapBetweenCheckAndUse(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"../project-other", ".elowen"} {
		root, host := project(t)
		put(t, root, map[string]string{"dir/key": "plain"})
		require.NoError(t, os.Symlink(target, root+"/link"))
		location, err := host.writable("dir/key")
		require.NoError(t, err)

		require.NoError(t, unix.Renameat2(unix.AT_FDCWD, root+"/dir", unix.AT_FDCWD, root+"/link", unix.RENAME_EXCHANGE))

		assert.ErrorIs(t, second(readWhole(location, 100)), errSwapped)
		assert.ErrorIs(t, second(openAndVerify(location, os.O_RDONLY)), unix.ELOOP)
		assert.Error(t, second(readDirectory(filepath.Dir(location))))
		assert.Error(t, writeExpected(location+"-new/deep", nil, ""))
		assert.Error(t, writeExpected(location, nil, sdk.Digest([]byte("SECRET\n"))))
		entries, err := os.ReadDir(filepath.Join(root, target))
		require.NoError(t, err)
		assert.Len(t, entries, 1)
	}
}

func TestOpeningWithoutOpenat2(t *testing.T) {
	t.Parallel()
	root, _ := project(t)
	fd, err := openAndVerify(root+"/a.txt", os.O_RDONLY|unix.O_CLOEXEC)
	require.NoError(t, err)
	require.NoError(t, unix.Close(fd))
}

func TestStoredOutputIsOnlyReadable(t *testing.T) {
	t.Parallel()
	_, host := project(t)
	data := []byte("bytes \xff\r\n")
	path, err := host.StoreOutput(t.Context(), "call.txt", data)
	require.NoError(t, err)
	stored, err := host.ReadFile(t.Context(), path, 100)
	require.NoError(t, err)
	assert.Equal(t, data, stored)
	found, err := host.Grep(t.Context(), sdk.GrepQuery{Pattern: "bytes", Path: filepath.Dir(path), Limit: 1})
	require.NoError(t, err)
	assert.Len(t, found.Hits, 1)

	assert.ErrorIs(t, host.WriteFile(t.Context(), path, nil, sdk.Digest(data)), sdk.ErrProtected)
	assert.ErrorContains(t, second(host.StoreOutput(t.Context(), "../../key", nil)), "not a plain file name")
}

func TestOnlyTheExpectedFileIsExtendedOrRemoved(t *testing.T) {
	t.Parallel()
	root, host := project(t)
	assert.ErrorIs(t, host.AppendFile(t.Context(), "a.txt", []byte("no"), 5), sdk.ErrChanged)
	require.NoError(t, host.AppendFile(t.Context(), "a.txt", []byte("more"), 6))
	for _, stale := range []string{"", sdk.Digest([]byte("plain\n"))} {
		assert.ErrorIs(t, host.RemoveFile(t.Context(), "a.txt", stale), sdk.ErrChanged)
	}
	require.NoError(t, host.RemoveFile(t.Context(), "a.txt", sdk.Digest([]byte("plain\nmore"))))
	assert.NoFileExists(t, root+"/a.txt")
}

func TestOneOfSeveralWritersWins(t *testing.T) {
	t.Parallel()
	root, host := project(t)
	var writers sync.WaitGroup
	var wins atomic.Int32
	for i := range 8 {
		writers.Go(func() {
			if err := host.WriteFile(t.Context(), "a.txt", fmt.Append(nil, i), sdk.Digest([]byte("plain\n"))); err == nil {
				wins.Add(1)
			} else {
				assert.ErrorIs(t, err, sdk.ErrChanged)
			}
		})
	}
	writers.Wait()
	assert.EqualValues(t, 1, wins.Load())
	temporary, err := filepath.Glob(root + "/.elowen-*")
	require.NoError(t, err)
	assert.Empty(t, temporary)
}
