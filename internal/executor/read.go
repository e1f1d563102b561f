package executor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/elowend/elowen/plugins/sdk"
)

// ReadFile implements [sdk.Executor].
func (h *Host) ReadFile(_ context.Context, path string, limit int64) ([]byte, error) {
	location, err := h.readable(path)
	if err != nil {
		return nil, err
	}
	data, err := readWhole(location, limit)
	if err != nil {
		return nil, pathError(path, err)
	}
	return data, nil
}

// ReadChunk implements [sdk.Executor].
func (h *Host) ReadChunk(_ context.Context, path string, offset, length int64) (sdk.Chunk, error) {
	location, err := h.readable(path)
	if err != nil {
		return sdk.Chunk{}, err
	}
	file, info, err := openRegular(location, os.O_RDONLY)
	if err != nil {
		return sdk.Chunk{}, pathError(path, err)
	}
	defer func() { _ = file.Close() }()
	data, err := readAt(file, offset, min(length, info.Size()-offset))
	if err != nil {
		return sdk.Chunk{}, pathError(path, err)
	}
	return sdk.Chunk{Path: location, Size: info.Size(), Data: data}, nil
}

func readWhole(location string, limit int64) ([]byte, error) {
	file, info, err := openRegular(location, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > limit {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", sdk.ErrTooLarge, info.Size(), limit)
	}
	return readAt(file, 0, info.Size())
}

func readAt(file *os.File, offset, length int64) ([]byte, error) {
	data := make([]byte, max(0, length))
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil // it has become shorter
	}
	return data[:n], err
}

// ListDir implements [sdk.Executor].
func (h *Host) ListDir(_ context.Context, path string, limit int) (sdk.Listing, error) {
	location, err := h.readable(path)
	if err != nil {
		return sdk.Listing{}, err
	}
	dir, err := openDirectory(location)
	if err != nil {
		return sdk.Listing{}, pathError(path, err)
	}
	defer dir.close()
	names, err := dir.file.Readdirnames(-1)
	if err != nil {
		return sdk.Listing{}, pathError(path, err)
	}
	if !h.isOutput(location) {
		names = slices.DeleteFunc(names, func(name string) bool { return h.isDenied(filepath.Join(location, name)) })
	}
	slices.Sort(names)
	listing := sdk.Listing{Total: len(names)}
	for _, name := range names[:max(0, min(limit, len(names)))] {
		listing.Entries = append(listing.Entries, dir.describe(name))
	}
	return listing, nil
}

func (d directory) describe(name string) sdk.DirEntry {
	entry := sdk.DirEntry{Name: name, Kind: sdk.KindSpecial}
	info, err := d.root.Lstat(name)
	switch {
	case err != nil:
	case info.IsDir():
		entry.Kind = sdk.KindDir
	case info.Mode().IsRegular():
		entry.Kind, entry.Size = sdk.KindFile, info.Size()
	case info.Mode()&fs.ModeSymlink != 0:
		entry.Kind = sdk.KindSymlink
		entry.Target, _ = d.root.Readlink(name)
	}
	return entry
}
