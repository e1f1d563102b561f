package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// maxPathBytes ends a tree that is deeper than programs can name.
const maxPathBytes = 4096

// copier copies a tree that commands may be changing. Whatever they swap for a
// link, it reads nothing outside the tree.
type copier struct {
	from, to *os.Root
	bytes    int64
}

// copyTree copies files, directories and links, with their permissions and times.
// It leaves out sockets, FIFOs and set-id bits.
func copyTree(ctx context.Context, from, to string) (bytes int64, err error) {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return 0, err
	}
	var c copier
	if c.from, err = os.OpenRoot(from); err != nil {
		return 0, err
	}
	defer func() { _ = c.from.Close() }()
	if c.to, err = os.OpenRoot(to); err != nil {
		return 0, err
	}
	defer func() { _ = c.to.Close() }()
	err = c.contents(ctx, ".")
	return c.bytes, err
}

func (c *copier) contents(ctx context.Context, dir string) error {
	names, err := namesIn(c.from, dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := c.entry(ctx, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) { // it has just been removed
			return err
		}
	}
	return ctx.Err()
}

func (c *copier) entry(ctx context.Context, path string) error {
	info, err := c.from.Lstat(path)
	switch {
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case len(path) > maxPathBytes:
		return fmt.Errorf("%.100s…: the path is longer than %d bytes", path, maxPathBytes)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := c.from.Readlink(path)
		if err != nil {
			return err
		}
		return c.to.Symlink(target, path)
	case info.IsDir():
		if err = c.to.Mkdir(path, 0o700); err == nil {
			err = c.contents(ctx, path)
		}
	case info.Mode().IsRegular():
		err = c.file(path)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(c.to.Chtimes(path, time.Time{}, info.ModTime()), c.to.Chmod(path, info.Mode().Perm()))
}

func (c *copier) file(path string) error {
	source, err := openNow(c.from, path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := c.to.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	copied, err := io.Copy(target, io.LimitReader(source, info.Size())) // it may keep growing
	c.bytes += copied
	return errors.Join(err, target.Close())
}

// openNow does not wait for the writer of a FIFO that has taken a name's place.
func openNow(root *os.Root, path string) (*os.File, error) {
	return root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// namesIn lists a directory, also the names that are not UTF-8.
func namesIn(root *os.Root, path string) ([]string, error) {
	dir, err := openNow(root, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Readdirnames(-1)
}
