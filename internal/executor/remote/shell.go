package remote

import (
	"context"
	"slices"
	"sync"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// keptOutput is how much a shell can print while its link is down, at least,
	// before the start is dropped.
	keptOutput = 1 << 20
	// maxUnsent makes a shell wait for a link that is slow.
	maxUnsent = 256 << 10
)

// shell is a process on the server, with the end of its output.
type shell struct {
	process sdk.Process

	mu      sync.Mutex
	changed *sync.Cond
	// output holds the bytes before the offset end.
	output    []byte
	end, sent int64
	watched   bool
	released  bool
	exit      *sdk.ExitStatus
	exitAt    int64
	gone      bool
}

func newShell() *shell {
	s := new(shell)
	s.changed = sync.NewCond(&s.mu)
	return s
}

func (s *shell) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *shell) Write(data []byte) (int, error) {
	s.update(func() {
		for s.watched && s.end-s.sent > maxUnsent {
			s.changed.Wait()
		}
		if len(s.output) > 2*keptOutput {
			s.output = slices.Clone(s.output[len(s.output)-keptOutput:])
		}
		s.output, s.end = append(s.output, data...), s.end+int64(len(data))
	})
	return len(data), nil
}

func (s *shell) await() {
	status := <-s.process.Exited()
	s.update(func() { s.exit, s.exitAt = &status, s.end })
	<-s.process.Gone()
	s.update(func() { s.gone = true })
}

func (s *shell) kill() error { return s.process.Kill() }

// report sends the news after an offset, until the tree is gone.
func (s *shell) report(ctx context.Context, p watchParams, send func(any) error) error {
	var held bool
	s.update(func() {
		held, s.released = !s.released, true
		s.watched, s.sent = true, min(max(p.Offset, 0), s.end)
	})
	defer s.update(func() { s.watched = false })
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	if held && p.Release {
		s.process.Release()
	} else if held { // its release went down with a connection
		_ = s.kill() // its status says so
	}
	for exitSent := false; ; {
		n, more := s.next(ctx, exitSent)
		if !more {
			return ctx.Err()
		}
		if err := send(n); err != nil {
			return err
		}
		exitSent = exitSent || n.Exit != nil
	}
}

// next waits for something to send.
func (s *shell) next(ctx context.Context, exitSent bool) (n news, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; ctx.Err() == nil; s.changed.Wait() {
		start := s.end - int64(len(s.output))
		switch s.sent = max(s.sent, start); {
		case s.exit != nil && !exitSent && s.sent >= s.exitAt:
			return news{Exit: s.exit}, true
		case s.sent < s.end:
			n = news{Offset: s.sent, Output: s.output[s.sent-start:]}
			s.sent = s.end
			s.changed.Broadcast()
			return n, true
		case s.gone:
			return n, false
		}
	}
	return n, false
}
