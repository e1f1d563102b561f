package instance

import (
	"io"
	"net"
	"net/url"
	"sync"
)

// Relay is a network between a client and a daemon, which can be cut. Its own
// address outlasts the daemon's.
type Relay struct {
	listener net.Listener
	tasks    sync.WaitGroup

	mu     sync.Mutex
	target string
	cut    bool
	open   map[net.Conn]bool
}

// StartRelay listens on loopback, and passes connections on to a daemon's URL.
func StartRelay(daemonURL string) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener, open: map[net.Conn]bool{}}
	r.Restore(daemonURL)
	r.tasks.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			r.tasks.Go(func() { r.carry(conn) })
		}
	})
	return r, nil
}

// URL is what clients use in place of the daemon's.
func (r *Relay) URL() string { return "http://" + r.listener.Addr().String() }

func (r *Relay) carry(client net.Conn) {
	defer func() { _ = client.Close() }()
	daemon := r.dial(client)
	if daemon == nil {
		return
	}
	r.tasks.Go(func() {
		_, _ = io.Copy(daemon, client)
		_ = daemon.Close()
	})
	_, _ = io.Copy(client, daemon)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.open, client)
}

func (r *Relay) dial(client net.Conn) net.Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cut {
		return nil
	}
	daemon, err := net.Dial("tcp", r.target)
	if err == nil {
		r.open[client] = true
	}
	return daemon
}

// Cut drops every connection, and refuses new ones.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut = true
	for conn := range r.open {
		_ = conn.Close()
	}
}

// Restore lets new connections through to a daemon.
func (r *Relay) Restore(daemonURL string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if parsed, err := url.Parse(daemonURL); err == nil {
		r.target, r.cut = parsed.Host, false
	}
}

// Close ends the relay.
func (r *Relay) Close() {
	_ = r.listener.Close()
	r.Cut()
	r.tasks.Wait()
}
