package sdk

import "context"

// Executor does file and process work on the conversation's execution target.
// A relative path starts at the turn's working directory. Every path passes one
// guard, which refuses whatever lies outside the turn's roots.
type Executor interface {
	// Resolve returns the absolute path, free of symlinks, that path names. The
	// file need not exist.
	Resolve(ctx context.Context, path string) (string, error)
	// ReadFile returns a regular file's bytes, and refuses more than limit.
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
	// StoreOutput keeps data under a name in the conversation's own directory,
	// where ReadFile can reach it, and returns its path.
	StoreOutput(ctx context.Context, name string, data []byte) (string, error)
}
