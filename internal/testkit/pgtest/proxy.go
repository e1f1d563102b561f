package pgtest

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy stands between a test's clients and its database, and breaks the
// connection on request. Other tests are not affected.
type Proxy struct {
	url      string
	upstream string
	listener net.Listener
	workers  sync.WaitGroup

	mu    sync.Mutex
	links map[*link]struct{}
	down  bool
	hung  bool
	trap  *trap
	tally *tally
}

// link is a client's connection and its twin to the server.
type link struct {
	client, server net.Conn
	// marked is the trap whose marker this client has sent.
	marked *trap
}

type trap struct {
	marker []byte
	sprung chan struct{}
}

// tally counts the statements of one transaction.
type tally struct {
	opening    []byte
	on         *link
	statements int
	result     chan int
}

// NewProxy starts a proxy to a URL from [URL] or [EmptyURL].
func NewProxy(t testing.TB, url string) *Proxy {
	t.Helper()
	// Beside the cluster, where the janitor finds it after a crash.
	dir, err := os.MkdirTemp(filepath.Dir(filepath.Dir(socketDir(current(t).adminURL))), "proxy-")
	require.NoError(t, err)
	p, err := StartProxy(dir, url)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, errors.Join(p.Close(), os.RemoveAll(dir))) })
	return p
}

// URL names the database by way of the proxy.
func (p *Proxy) URL() string { return p.url }

// Cut closes every connection, and refuses new ones until [Proxy.Restore].
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = true
	p.closeLinks()
}

// Hang keeps connections open but delivers nothing until [Proxy.Restore].
func (p *Proxy) Hang() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hung = true
}

// Restore lets new connections through. Those that hung are closed.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hung {
		p.closeLinks()
	}
	p.down, p.hung = false, false
}

// LoseAcknowledgement lets the next transaction that sends marker commit, and
// closes its connection in place of the answer. The marker should be text in one
// of its values, since a prepared statement's own text is sent only once. The
// channel closes when it has happened. New connections work throughout.
func (p *Proxy) LoseAcknowledgement(marker string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = &trap{marker: []byte(marker), sprung: make(chan struct{})}
	return p.trap.sprung
}

// CountStatements counts those of the next transaction whose BEGIN has this text.
func (p *Proxy) CountStatements(opening string) <-chan int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tally = &tally{opening: []byte(opening), result: make(chan int, 1)}
	return p.tally.result
}

// StartProxy starts a proxy to any private cluster, with its socket in dir. The
// caller must close it.
func StartProxy(dir, url string) (*Proxy, error) {
	p, err := listen(dir, socketDir(url))
	if err == nil {
		p.url = withSocketDir(url, dir)
	}
	return p, err
}

func listen(dir, upstreamDir string) (*Proxy, error) {
	listener, err := net.Listen("unix", filepath.Join(dir, socketName))
	if err != nil {
		return nil, err
	}
	p := &Proxy{upstream: filepath.Join(upstreamDir, socketName), listener: listener, links: map[*link]struct{}{}}
	p.workers.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.workers.Go(func() { p.serve(client) })
		}
	})
	return p, nil
}

// Close ends the proxy and its connections.
func (p *Proxy) Close() error {
	err := p.listener.Close()
	p.Cut()
	p.workers.Wait()
	return err
}

func (p *Proxy) closeLinks() {
	for l := range p.links {
		l.close()
	}
}

func (l *link) close() { _, _ = l.client.Close(), l.server.Close() }

func (p *Proxy) serve(client net.Conn) {
	server, err := net.Dial("unix", p.upstream)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.mu.Lock()
	if p.links[l] = struct{}{}; p.down {
		l.close()
	}
	p.mu.Unlock()

	p.workers.Go(func() { p.pump(l, server, client, p.request) })
	p.pump(l, client, server, p.response)

	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}

// pump copies one direction of a link. inspect sees each chunk under the lock.
func (p *Proxy) pump(l *link, to, from net.Conn, inspect func(*link, []byte)) {
	defer l.close()
	buffer := make([]byte, 256<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		hung := p.hung
		inspect(l, buffer[:n])
		p.mu.Unlock()
		if hung {
			continue
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *Proxy) request(l *link, chunk []byte) {
	if p.trap != nil && bytes.Contains(chunk, p.trap.marker) {
		l.marked = p.trap
	}
	if t := p.tally; t != nil && t.on == nil && bytes.Contains(chunk, t.opening) {
		t.on = l
	}
	if t := p.tally; t != nil && t.on == l {
		const execute = "E\x00\x00\x00\x09\x00\x00\x00\x00\x00"
		if bytes.Contains(chunk, []byte("COMMIT")) {
			t.result <- t.statements
			p.tally = nil
		}
		t.statements += bytes.Count(chunk, []byte(execute))
	}
}

func (p *Proxy) response(l *link, chunk []byte) {
	// ReadyForQuery, outside any transaction: the commit is over.
	const idle = "Z\x00\x00\x00\x05I"
	if p.trap != nil && l.marked == p.trap && bytes.HasSuffix(chunk, []byte(idle)) {
		l.close()
		close(p.trap.sprung)
		p.trap = nil
	}
}
