package project

import (
	"context"
	"errors"
	"io"

	"github.com/elowend/elowen/plugins/sdk"
)

// ErrNoSandbox refuses work that may only run in a sandbox. It never falls back
// to the host.
var ErrNoSandbox = errors.New("only an administrator's tools run on the server itself, in a host project, and this instance has no sandbox for other work")

// outputsOnly is the executor of a conversation that may not use the host. It
// wraps one without roots, which reaches the conversation's own outputs alone,
// and it starts no process.
type outputsOnly struct{ host sdk.Executor }

func explained[T any](value T, err error) (T, error) {
	if errors.Is(err, sdk.ErrOutsideRoots) || errors.Is(err, sdk.ErrProtected) {
		err = ErrNoSandbox
	}
	return value, err
}

func (e outputsOnly) Resolve(ctx context.Context, path string) (string, error) {
	return explained(e.host.Resolve(ctx, path))
}

func (e outputsOnly) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	return explained(e.host.ReadFile(ctx, path, limit))
}

func (e outputsOnly) ReadChunk(ctx context.Context, path string, offset, length int64) (sdk.Chunk, error) {
	return explained(e.host.ReadChunk(ctx, path, offset, length))
}

func (e outputsOnly) StoreOutput(ctx context.Context, name string, data []byte) (string, error) {
	return e.host.StoreOutput(ctx, name, data)
}

func (outputsOnly) ReadPDF(context.Context, string) ([]byte, error) { return nil, ErrNoSandbox }

func (outputsOnly) WriteFile(context.Context, string, []byte, string) error { return ErrNoSandbox }

func (outputsOnly) ListDir(context.Context, string, int) (sdk.Listing, error) {
	return sdk.Listing{}, ErrNoSandbox
}

func (outputsOnly) Glob(context.Context, sdk.GlobQuery) (sdk.GlobResult, error) {
	return sdk.GlobResult{}, ErrNoSandbox
}

func (outputsOnly) Grep(context.Context, sdk.GrepQuery) (sdk.GrepResult, error) {
	return sdk.GrepResult{}, ErrNoSandbox
}

func (outputsOnly) Start(context.Context, sdk.Command, io.Writer) (sdk.Process, error) {
	return nil, ErrNoSandbox
}
