package sandbox

import (
	"context"
	"errors"
	"io"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/plugins/sdk"
)

// sandboxed enters its sandbox anew for each operation. So each is checked
// against the account's membership, and none can meet a sandbox that has idled out.
type sandboxed struct {
	sdk.Executor
	pool  *Pool
	key   Key
	scope remote.Scope
}

// Executor returns an executor that works in a sandbox. It does no I/O, and
// leaves the pool alone until it is used.
func (p *Pool) Executor(key Key, scope remote.Scope) sdk.Executor {
	scope.ReadOnly = key.ReadOnly
	s := &sandboxed{pool: p, key: key, scope: scope}
	s.Executor = remote.Relay(s.perform)
	return s
}

func (s *sandboxed) perform(ctx context.Context, o remote.Operation) (remote.Answer, error) {
	b, err := s.pool.enter(ctx, s.key)
	if err != nil {
		return remote.Answer{}, err
	}
	defer s.pool.leave(b)
	link := b.peer.Executor(s.scope)
	answer := remote.Perform(ctx, link, o)
	if answer.Refusal != nil && ctx.Err() != nil {
		return answer, ctx.Err()
	}
	return answer, inOwnWords(link.Trouble())
}

func (s *sandboxed) Start(ctx context.Context, command sdk.Command, output io.Writer) (sdk.Process, error) {
	b, err := s.pool.enter(ctx, s.key)
	if err != nil {
		return nil, err
	}
	process, err := b.peer.Executor(s.scope).Start(ctx, command, output)
	if err != nil {
		s.pool.leave(b)
		return nil, inOwnWords(err)
	}
	s.pool.tasks.Go(func() {
		defer s.pool.leave(b)
		select {
		case <-process.Gone():
		case <-b.exited:
		}
	})
	return process, nil
}

func (s *sandboxed) OpenPipe(ctx context.Context, program sdk.Program) (sdk.Pipe, error) {
	b, err := s.pool.enter(ctx, s.key)
	if err != nil {
		return nil, err
	}
	pipe, err := b.peer.Executor(s.scope).OpenPipe(ctx, program)
	if err != nil {
		s.pool.leave(b)
		return nil, inOwnWords(err)
	}
	s.pool.tasks.Go(func() {
		defer s.pool.leave(b)
		<-pipe.Done()
	})
	return pipe, nil
}

func (s *sandboxed) UsePipe(ctx context.Context, pipe sdk.Pipe, readOnly bool, talk func() error) error {
	b, err := s.pool.enter(ctx, s.key)
	if err != nil {
		return err
	}
	defer s.pool.leave(b)
	return inOwnWords(b.peer.Executor(s.scope).UsePipe(ctx, pipe, readOnly, talk))
}

// inOwnWords keeps a sandbox's end from passing for a computer that is waited for.
func inOwnWords(err error) error {
	switch {
	case errors.Is(err, remote.ErrOffline):
		return errors.New("the sandbox stopped, and nothing was changed: call again")
	case errors.Is(err, remote.ErrLost):
		return errors.New("the sandbox stopped, and the outcome is unknown: check before repeating")
	}
	return err
}
