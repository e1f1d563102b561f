package executor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/elowend/elowen/plugins/sdk"
)

// openRegular opens a checked location, and refuses all but a regular file.
func openRegular(location string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := openExact(location, flag)
	if errors.Is(err, syscall.ENXIO) || errors.Is(err, syscall.EISDIR) {
		if info, statErr := os.Lstat(location); statErr == nil {
			err = notRegular(info.Mode())
		}
	}
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = notRegular(info.Mode())
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func notRegular(mode fs.FileMode) error {
	kind := "a device"
	switch {
	case mode.IsDir():
		kind = "a directory"
	case mode&fs.ModeNamedPipe != 0:
		kind = "a FIFO"
	case mode&fs.ModeSocket != 0:
		kind = "a socket"
	}
	return fmt.Errorf("is %s, %w", kind, sdk.ErrNotRegular)
}

// directory is an open directory. It stays the same one whatever is renamed.
type directory struct {
	root *os.Root
	file *os.File
}

// openDirectory opens a checked location. An [os.Root] alone would follow a
// link that has been put into its own path.
func openDirectory(location string) (directory, error) {
	file, err := openExact(location, os.O_RDONLY|directoryFlag)
	if err != nil {
		return directory{}, err
	}
	root, err := os.OpenRoot(location + "/.") // the dot keeps a FIFO from being opened
	if err != nil {
		_ = file.Close()
		return directory{}, err
	}
	dir := directory{root: root, file: file}
	exact, exactErr := file.Stat()
	rooted, rootedErr := root.Stat(".")
	if exactErr != nil || rootedErr != nil || !os.SameFile(exact, rooted) {
		dir.close()
		return directory{}, errSwapped
	}
	return dir, nil
}

// makeDirectory is openDirectory that makes what is missing.
func makeDirectory(location string, perm fs.FileMode) (directory, error) {
	dir, err := openDirectory(location)
	if !errors.Is(err, fs.ErrNotExist) || location == "/" {
		return dir, err
	}
	parent, err := makeDirectory(filepath.Dir(location), perm)
	if err != nil {
		return directory{}, err
	}
	defer parent.close()
	if err := parent.root.Mkdir(filepath.Base(location), perm); err != nil && !errors.Is(err, fs.ErrExist) {
		return directory{}, err
	}
	_ = parent.file.Sync() // not every file system can
	return openDirectory(location)
}

func (d directory) close() {
	_ = d.root.Close()
	_ = d.file.Close()
}
