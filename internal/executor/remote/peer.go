package remote

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/elowend/elowen/internal/wire"
	"github.com/elowend/elowen/plugins/sdk"
)

// Peer is the daemon's end of one [Server], across its connections. The zero
// value is ready, and its processes end with the connection.
type Peer struct {
	// Returns says that the server outlives a connection, and so do its processes.
	Returns bool

	// connecting is held from a handshake until its connection is the current one.
	connecting sync.Mutex
	tasks      sync.WaitGroup

	mu        sync.Mutex
	conn      *wire.Conn
	closed    bool
	processes map[string]*process
}

// Connect makes a stream the peer's connection, in place of any other. It ends
// the processes there that nobody follows, such as those of an earlier daemon.
// The caller closes the connection, or the peer does.
func (p *Peer) Connect(ctx context.Context, stream io.ReadWriteCloser) (*wire.Conn, error) {
	p.connecting.Lock()
	defer p.connecting.Unlock()
	p.Disconnect()
	conn, err := wire.Open(ctx, stream, wire.Config{Protocol: protocol, MaxFrame: maxFrame})
	if err != nil {
		return nil, err
	}
	followed := p.following()
	ids := make([]string, len(followed))
	for i, process := range followed {
		ids[i] = process.id
	}
	if err = ask(ctx, conn, callKeep, ids, nil); err == nil {
		err = p.adopt(conn)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	for _, process := range followed {
		process.follow(conn)
	}
	return conn, nil
}

func (p *Peer) adopt(conn *wire.Conn) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return ErrOffline
	}
	p.conn = conn
	return nil
}

// current returns the connection, if it is open.
func (p *Peer) current() *wire.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn == nil || p.conn.Err() != nil {
		return nil
	}
	return p.conn
}

func (p *Peer) following() []*process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.processes))
}

// Online reports whether the peer has a connection.
func (p *Peer) Online() bool { return p.current() != nil }

// Busy reports whether a process of the peer's is running.
func (p *Peer) Busy() bool { return len(p.following()) > 0 }

// Disconnect ends the present connection.
func (p *Peer) Disconnect() {
	p.mu.Lock()
	conn := p.conn
	p.mu.Unlock()
	if conn != nil {
		conn.Close()
	}
}

// Close ends the connection for good, and gives up the processes as lost.
func (p *Peer) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Disconnect()
	p.tasks.Wait()
	for _, process := range p.following() {
		process.finish()
	}
}

// spawn runs a task that ends with its connection, unless the peer is closed.
func (p *Peer) spawn(task func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.tasks.Go(task)
	}
}

// Executor returns an executor that is pinned to the present connection.
func (p *Peer) Executor(scope Scope) *Executor {
	return On(func(context.Context) (*Peer, error) { return p, nil }, scope)
}

// On returns an executor that asks for its peer when it is first used, and is
// pinned to the connection that the peer has then.
func On(find func(context.Context) (*Peer, error), scope Scope) *Executor {
	pin := &pin{find: find}
	return &Executor{
		scope: scope,
		link: func(ctx context.Context) (*wire.Conn, error) {
			if err := pin.hold(ctx); err != nil {
				return nil, err
			}
			return pin.conn, nil
		},
		send: func(ctx context.Context, o Operation) (a Answer, err error) {
			if err = pin.hold(ctx); err == nil {
				err = ask(ctx, pin.conn, callFile, fileParams{scope, o}, &a)
			}
			return a, err
		},
		start: func(ctx context.Context, command sdk.Command, output io.Writer) (*process, error) {
			if err := pin.hold(ctx); err != nil {
				return nil, err
			}
			return pin.peer.start(ctx, pin.conn, scope, command, output)
		},
	}
}

type pin struct {
	find func(context.Context) (*Peer, error)

	mu   sync.Mutex
	peer *Peer
	conn *wire.Conn
}

// hold succeeds while the pinned connection is open.
func (p *pin) hold(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.peer == nil {
		peer, err := p.find(ctx)
		if err != nil {
			return err
		}
		p.peer, p.conn = peer, peer.current()
	}
	if p.conn == nil || p.conn.Err() != nil {
		return ErrOffline
	}
	return nil
}
