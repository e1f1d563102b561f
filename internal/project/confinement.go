package project

import (
	"context"
	"path/filepath"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/sandbox"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

// sandboxTarget is the target of all work on the server but an administrator's in
// a host project. If no sandbox can start, its executor refuses.
func (s *Service) sandboxTarget(c conversations.Claim) Target {
	key := sandbox.Key{AccountID: c.AccountID, ProjectID: c.ProjectID, ReadOnly: c.Restricted()}
	scope := remote.Scope{WorkDir: c.WorkDir, Outputs: s.home.Outputs(c.AccountID, c.FamilyID())}
	if c.ProjectKind == string(sdk.ProjectHost) { // a client's PATH names nothing in a managed project
		scope.SearchPath = c.SearchPath
	}
	return Target{
		Executor: confined{Executor: s.Sandboxes.Executor(key, scope), server: s.ServerOutputs(c.Conversation), outputs: scope.Outputs},
		Root:     c.ProjectPath, Protected: []string{}, Linked: true,
	}
}

// confined is a sandbox's executor, except for the conversation's stored outputs.
// The daemon alone writes those, and can read them with no sandbox at all.
type confined struct {
	sdk.Executor
	// server has no roots, so it reaches the outputs and nothing else.
	server  sdk.Executor
	outputs string
}

func (c confined) holderOf(path string) sdk.Executor {
	if filepath.IsAbs(path) && contains(c.outputs, path) {
		return c.server
	}
	return c.Executor
}

func (c confined) Resolve(ctx context.Context, path string) (string, error) {
	return c.holderOf(path).Resolve(ctx, path)
}

func (c confined) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	return c.holderOf(path).ReadFile(ctx, path, limit)
}

func (c confined) ReadChunk(ctx context.Context, path string, offset, length int64) (sdk.Chunk, error) {
	return c.holderOf(path).ReadChunk(ctx, path, offset, length)
}

func (c confined) StoreOutput(ctx context.Context, name string, data []byte) (string, error) {
	return c.server.StoreOutput(ctx, name, data)
}
