package sdk

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
)

// Executor does file and process work on the conversation's execution target.
// A relative path starts at the turn's working directory. Every path passes one
// guard, which refuses whatever lies outside the turn's roots. The error for an
// absent file matches [io/fs.ErrNotExist].
type Executor interface {
	// Resolve returns the absolute path, free of symlinks, that path names. The
	// file need not exist.
	Resolve(ctx context.Context, path string) (string, error)
	// ReadFile returns a regular file's bytes, and refuses more than limit.
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
	// StoreOutput keeps data under a name in the conversation's own directory,
	// where ReadFile can reach it, and returns its path.
	StoreOutput(ctx context.Context, name string, data []byte) (string, error)

	// ReadChunk returns at most length bytes of a regular file, from offset.
	ReadChunk(ctx context.Context, path string, offset, length int64) (Chunk, error)
	// ReadPDF returns the text of a PDF file, with a form feed after each page.
	ReadPDF(ctx context.Context, path string) ([]byte, error)
	// WriteFile replaces a file in one step, keeping its mode and any symlink to
	// it. The file must have the [Digest] in expect, or be absent if expect is
	// empty; otherwise the error is [ErrChanged]. Missing directories are made.
	WriteFile(ctx context.Context, path string, data []byte, expect string) error
	// AppendFile adds to a file that has size bytes; otherwise the error is [ErrChanged].
	AppendFile(ctx context.Context, path string, data []byte, size int64) error
	// RemoveFile deletes a file that has the [Digest] in expect; otherwise the
	// error is [ErrChanged].
	RemoveFile(ctx context.Context, path, expect string) error

	// ListDir returns a directory's first limit entries by name.
	ListDir(ctx context.Context, path string, limit int) (Listing, error)
	Glob(ctx context.Context, query GlobQuery) (GlobResult, error)
	Grep(ctx context.Context, query GrepQuery) (GrepResult, error)

	// Start prepares a shell, which does nothing until [Process.Release] and may
	// outlive ctx. Its standard output and error go to output, in order. Tools
	// use [Processes], which also records the process.
	Start(ctx context.Context, command Command, output io.Writer) (Process, error)
	Pipes
}

// The ways in which an [Executor] refuses.
var (
	ErrOutsideRoots = errors.New("outside the directories that this conversation may use")
	ErrProtected    = errors.New("protected: it belongs to the Elowen instance")
	ErrNotRegular   = errors.New("not a regular file")
	ErrTooLarge     = errors.New("too large")
	ErrReadOnly     = errors.New("this turn is read-only")
	ErrChanged      = errors.New("changed since it was read")
)

// Digest identifies the content of a file.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// Chunk is a part of a file.
type Chunk struct {
	// Path is absolute and free of symlinks.
	Path string `json:"path"`
	// Size is that of the whole file.
	Size int64  `json:"size"`
	Data []byte `json:"data"`
}

// Listing is the start of a directory.
type Listing struct {
	Entries []DirEntry `json:"entries"`
	Total   int        `json:"total"`
}

// FileKind is what a directory entry is.
type FileKind string

// The kinds of directory entry.
const (
	KindFile    FileKind = "file"
	KindDir     FileKind = "dir"
	KindSymlink FileKind = "symlink"
	KindSpecial FileKind = "special" // a FIFO, socket or device
)

// DirEntry is one name in a directory.
type DirEntry struct {
	Name string   `json:"name"`
	Kind FileKind `json:"kind"`
	Size int64    `json:"size,omitempty"`
	// Target is where a symlink points.
	Target string `json:"target,omitempty"`
}
