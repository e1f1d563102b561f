package executor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

// WriteFile implements [sdk.Executor].
func (h *Host) WriteFile(_ context.Context, path string, data []byte, expect string) error {
	location, err := h.writable(path)
	if err != nil {
		return err
	}
	if strings.HasSuffix(path, "/") {
		return pathError(path, notRegular(fs.ModeDir))
	}
	if err := writeExpected(location, data, expect); err != nil {
		return pathError(path, err)
	}
	return nil
}

func writeExpected(location string, data []byte, expect string) error {
	dir, err := makeDirectory(filepath.Dir(location), 0o777)
	if err != nil {
		return err
	}
	defer dir.close()
	return dir.replace(filepath.Base(location), data, 0o666, func() (fs.FileInfo, error) {
		dir.lock()
		return verify(location, expect)
	})
}

// verify checks that a file may be written and is as expected. It returns nil
// for one that is rightly absent.
func verify(location, expect string) (fs.FileInfo, error) {
	file, info, err := openRegular(location, os.O_RDWR)
	if errors.Is(err, fs.ErrNotExist) && expect == "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if expect == "" {
		return nil, sdk.ErrChanged
	}
	data, err := readAt(file, 0, info.Size())
	if err == nil && sdk.Digest(data) != expect {
		err = sdk.ErrChanged
	}
	return info, err
}

// AppendFile implements [sdk.Executor].
func (h *Host) AppendFile(_ context.Context, path string, data []byte, size int64) error {
	location, err := h.writable(path)
	if err != nil {
		return err
	}
	file, info, err := openRegular(location, os.O_RDWR)
	if err != nil {
		return pathError(path, err)
	}
	if err = sdk.ErrChanged; info.Size() == size {
		_, err = file.WriteAt(data, size)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return pathError(path, err)
	}
	return nil
}

// RemoveFile implements [sdk.Executor].
func (h *Host) RemoveFile(_ context.Context, path, expect string) error {
	location, err := h.writable(path)
	if err != nil {
		return err
	}
	dir, err := openDirectory(filepath.Dir(location))
	if err != nil {
		return pathError(path, err)
	}
	defer dir.close()
	dir.lock()
	if _, err = verify(location, expect); err == nil {
		err = dir.root.Remove(filepath.Base(location))
	}
	if err != nil {
		return pathError(path, err)
	}
	_ = dir.file.Sync() // not every file system can
	return nil
}

// StoreOutput implements [sdk.Executor]. Storing a name again replaces it.
func (h *Host) StoreOutput(_ context.Context, name string, data []byte) (string, error) {
	if !filepath.IsLocal(name) || name != filepath.Base(name) {
		return "", fmt.Errorf("store output: %q is not a plain file name", name)
	}
	if !filepath.IsAbs(h.scope.OutputDir) {
		return "", errors.New("store output: this conversation has no output directory")
	}
	location, err := realPath(h.scope.OutputDir)
	if err != nil {
		return "", fmt.Errorf("store output: %w", err)
	}
	dir, err := makeDirectory(location, 0o700)
	if err != nil {
		return "", fmt.Errorf("store output: %w", err)
	}
	defer dir.close()
	if err := dir.replace(name, data, 0o600, func() (fs.FileInfo, error) { return nil, nil }); err != nil {
		return "", fmt.Errorf("store output: %w", err)
	}
	return filepath.Join(location, name), nil
}

// replace puts data under a name in one step that survives a loss of power.
// Just before that step it calls previous, which may refuse, or return the file
// whose mode and owner are to be kept.
func (d directory) replace(name string, data []byte, perm fs.FileMode, previous func() (fs.FileInfo, error)) error {
	if info, err := d.root.Lstat(name); err == nil {
		perm &= info.Mode().Perm() // a private file's new content is never on show
	}
	temporary := ".elowen-" + rand.Text()[:12]
	file, err := d.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	err = errors.Join(fill(file, data, previous), file.Close())
	if err == nil {
		err = d.root.Rename(temporary, name)
	}
	if err != nil {
		_ = d.root.Remove(temporary)
		return err
	}
	_ = d.file.Sync() // not every file system can
	return nil
}

func fill(file *os.File, data []byte, previous func() (fs.FileInfo, error)) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	info, err := previous()
	if err != nil || info == nil {
		return err
	}
	copyOwner(file, info)
	return file.Chmod(info.Mode())
}
