package project

import (
	"context"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// Target is where a conversation's tools run. One serves a step or a tool call,
// and is then asked for anew.
type Target struct {
	Executor sdk.Executor
	// Root is the directory that file tools are held to.
	Root string
	// Protected lists what the guard refuses under any root, and is nil if that is unknown.
	Protected []string
	// Linked says that only the daemon reaches it, so a runner must ask that.
	Linked bool
	// Computer is the id of the paired computer that it is, if it is one.
	Computer string
}

// Trouble is [remote.Executor.Trouble] for a computer, which is waited for, and
// nil for any other target.
func (t Target) Trouble() error {
	if linked, ok := t.Executor.(*remote.Executor); ok && t.Computer != "" {
		return linked.Trouble()
	}
	return nil
}

// Refusal says why a target that is a sandbox cannot start, if it cannot.
func (t Target) Refusal(ctx context.Context) error {
	if !t.Linked || t.Computer != "" {
		return nil
	}
	if _, err := t.Executor.Resolve(ctx, t.Root); errors.Is(err, remote.ErrNoSandbox) {
		return err
	}
	return nil
}

// Target returns a conversation's execution target. Its root is the project's
// directory, or the working directory if that is elsewhere. It does no I/O.
func (s *Service) Target(c conversations.Claim) Target {
	root := c.WorkDir
	if contains(c.ProjectPath, c.WorkDir) {
		root = c.ProjectPath
	}
	switch kind := sdk.ProjectKind(c.ProjectKind); {
	case kind == sdk.ProjectLocal:
		return Target{Executor: s.computerExecutor(c.Conversation, root), Root: root, Linked: true, Computer: c.ProjectID}
	case kind == sdk.ProjectHost && c.Standing.Admin:
		scope := s.serverScope(c.Conversation)
		scope.Roots, scope.Path = []string{root}, c.SearchPath
		return Target{Executor: executor.New(scope), Root: root, Protected: s.denied}
	}
	return s.sandboxTarget(c)
}

func (s *Service) computerExecutor(c conversations.Conversation, root string) *remote.Executor {
	reach := func(ctx context.Context) (*remote.Peer, error) { return s.Computers.Reach(ctx, c.ProjectID) }
	return remote.On(reach, remote.Scope{
		WorkDir: c.WorkDir, Root: root, Outputs: c.FamilyID(), SearchPath: c.SearchPath, ReadOnly: c.Restricted(),
	})
}

func (s *Service) serverScope(c conversations.Conversation) executor.Scope {
	return executor.Scope{WorkDir: c.WorkDir, Denied: s.denied, OutputDir: s.home.Outputs(c.AccountID, c.FamilyID())}
}

// ServerOutputs returns an executor that reaches what the server keeps for a
// conversation, and nothing else. Its forks and sub-agents share that.
func (s *Service) ServerOutputs(c conversations.Conversation) sdk.Executor {
	return executor.New(s.serverScope(c))
}

// Outputs returns an executor for the outputs that a conversation stores on its
// target, and their directory.
func (s *Service) Outputs(ctx context.Context, c conversations.Conversation) (_ sdk.Executor, dir string, err error) {
	kind, err := s.kindOf(ctx, c.ProjectID)
	if kind == sdk.ProjectLocal {
		return s.computerExecutor(c, c.WorkDir), computer.OutputDir(c.FamilyID()), err
	}
	return s.ServerOutputs(c), s.home.Outputs(c.AccountID, c.FamilyID()), err
}

// kindOf remembers its answers, since a project's kind never changes.
func (s *Service) kindOf(ctx context.Context, projectID string) (sdk.ProjectKind, error) {
	if kind, known := s.kinds.Load(projectID); known {
		return kind.(sdk.ProjectKind), nil
	}
	p, err := s.store.Projects.Get(ctx, projectID)
	if err == nil {
		s.kinds.Store(projectID, sdk.ProjectKind(p.Kind))
	}
	return sdk.ProjectKind(p.Kind), err
}

// Offline reports whether a project is a computer that must be waited for.
func (s *Service) Offline(ctx context.Context, projectID string) bool {
	if kind, _ := s.kindOf(ctx, projectID); kind != sdk.ProjectLocal { // what needs the database will say that it is away
		return false
	}
	_, err := s.Computers.Reach(ctx, projectID)
	return errors.Is(err, remote.ErrOffline)
}

// TargetFor returns the target that a turn of the conversation would get now.
func (s *Service) TargetFor(ctx context.Context, account accounts.Account, c conversations.Conversation) (Target, error) {
	claim, err := s.ClaimFor(ctx, account, c)
	if err != nil {
		return Target{}, err
	}
	return s.Target(claim), nil
}

// ClaimFor returns what a claim of the conversation would say of its account and
// project now. It gives no right to write.
func (s *Service) ClaimFor(ctx context.Context, account accounts.Account, c conversations.Conversation) (conversations.Claim, error) {
	own, err := s.store.Projects.ListFor(ctx, account.ID)
	if err != nil {
		return conversations.Claim{}, err
	}
	i := slices.IndexFunc(own, func(p projects.Project) bool { return p.ID == c.ProjectID })
	if i < 0 {
		return conversations.Claim{}, projects.ErrNotFound
	}
	return conversations.Claim{
		Conversation: c, Username: account.Username, Standing: account.Standing, ProjectName: own[i].Name, ProjectKind: own[i].Kind, ProjectPath: own[i].Path,
	}, nil
}

// CheckDir refuses a directory that a conversation's sandbox or computer does not
// have under its root. For a computer that is away it fails with [remote.ErrOffline].
func (s *Service) CheckDir(ctx context.Context, account accounts.Account, c conversations.Conversation, dir string) error {
	target, err := s.TargetFor(ctx, account, c)
	if err != nil || !target.Linked {
		return err
	}
	if _, err = target.Executor.ListDir(ctx, dir, 1); err != nil && fault.From(err) == nil {
		return fault.New(fault.Invalid, "invalid_directory", "cannot work in %q: %v", dir, err)
	}
	return err
}
