package remote

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/wire"
)

var errNoProcess = errors.New("there is no such process here")

// Server does a daemon's file and process work on this machine, over one
// connection after another.
type Server struct {
	// Confine returns what a scope may reach, whatever it asks for.
	Confine func(Scope) (executor.Scope, error)
	// Connected, if set, is called once a daemon has shaken hands.
	Connected func()

	tasks  sync.WaitGroup
	mu     sync.Mutex
	shells map[string]*shell
	// pipes holds an [sdk.Pipe] by its id.
	pipes sync.Map
}

// Serve answers a daemon until the stream or ctx ends, and returns why.
// Processes go on.
func (s *Server) Serve(ctx context.Context, stream io.ReadWriteCloser) error {
	conn, err := wire.Open(ctx, stream, wire.Config{
		Protocol: protocol, MaxFrame: maxFrame,
		Calls: map[string]wire.Handler{
			callKeep:   wire.Handle(s.keep),
			callFile:   wire.Handle(s.file),
			callStart:  wire.Handle(s.start),
			callWatch:  wire.HandleStream(s.watch),
			callRemove: wire.Handle(s.remove),
			callKill:   wire.Handle(s.kill),
			callPipe:   wire.HandleStream(s.pipe),
			callFeed:   wire.Handle(s.feed),
		},
		Notes: map[string]wire.Receiver{noteForget: wire.Receive(s.forget)},
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	select {
	case <-conn.Done():
		return conn.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close ends all processes. Call it after the last [Server.Serve] has returned.
func (s *Server) Close() {
	s.endAllBut(nil)
	s.tasks.Wait()
}

func (s *Server) keep(_ context.Context, ids []string) (any, error) {
	s.endAllBut(ids)
	if s.Connected != nil {
		s.Connected()
	}
	return nil, nil
}

func (s *Server) endAllBut(ids []string) {
	s.mu.Lock()
	shells := maps.Clone(s.shells)
	s.mu.Unlock()
	var ending sync.WaitGroup
	for id, shell := range shells {
		if !slices.Contains(ids, id) {
			s.forget(id)
			ending.Go(func() { _ = shell.kill() }) // nobody is left to tell
		}
	}
	ending.Wait()
}

func (s *Server) file(ctx context.Context, p fileParams) (Answer, error) {
	scope, err := s.Confine(p.Scope)
	if err != nil {
		return Answer{Refusal: refusalOf(err)}, nil
	}
	return Perform(ctx, executor.New(scope), p.Operation), nil
}

func (s *Server) start(ctx context.Context, p startParams) (started, error) {
	held := newShell()
	scope, err := s.Confine(p.Scope)
	if err == nil {
		held.process, err = executor.New(scope).Start(ctx, p.Command, held)
	}
	if err != nil {
		return started{Refusal: refusalOf(err)}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shells == nil {
		s.shells = map[string]*shell{}
	}
	s.shells[p.ID] = held
	s.tasks.Go(held.await)
	return started{PID: held.process.Ref().PID}, nil
}

func (s *Server) find(id string) *shell {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shells[id]
}

func (s *Server) watch(ctx context.Context, p watchParams, send func(any) error) (any, error) {
	shell := s.find(p.ID)
	if shell == nil {
		return nil, errNoProcess
	}
	return nil, shell.report(ctx, p, send)
}

func (s *Server) kill(_ context.Context, id string) (any, error) {
	shell := s.find(id)
	if shell == nil {
		return nil, nil
	}
	s.forget(id) // a watch that is under way still reports its end
	return nil, shell.kill()
}

func (s *Server) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.shells, id)
}
