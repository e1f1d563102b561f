// Package computer links a person's own machine to the daemon, over one
// outbound WebSocket. A [Hub] is the daemon's end, and a [Device] the machine's.
package computer

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/computers"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/sweep"
)

// ErrRevoked refuses work for a computer that will not come back.
var ErrRevoked = fault.New(fault.Conflict, "computer_revoked",
	"the computer of this project has been revoked: pair it again under the same name, or move the conversation to another project")

// handshakePatience keeps a connection that says nothing from holding up the next.
const handshakePatience = 20 * time.Second

// Config is what a [Hub] works with.
type Config struct {
	Store  *store.Store
	Auth   *auth.Service
	Events events.Publisher
	Logger *slog.Logger
}

// Hub holds the connections of computers, and ends the waiting for them.
type Hub struct {
	Config
	// These are set before [Hub.Run], and do not block. Wake has a conversation go
	// on, and OnConnect hears that a computer has come online.
	Wake      func(conversations.Conversation)
	OnConnect func()

	waiting *sweep.Sweeper

	mu    sync.Mutex
	peers map[string]*remote.Peer
}

// NewHub returns a hub to which nothing is connected.
func NewHub(config Config) *Hub {
	h := &Hub{Config: config, peers: map[string]*remote.Peer{}}
	h.waiting = sweep.New(config.Logger, h.due, h.visit)
	return h
}

// Run wakes the conversations whose computer is back, until ctx ends.
func (h *Hub) Run(ctx context.Context) { h.waiting.Run(ctx) }

// Close ends all connections.
func (h *Hub) Close() {
	for _, id := range h.known() {
		h.forget(id)
	}
}

// Serve makes a stream a computer's connection, until that or ctx ends.
func (h *Hub) Serve(ctx context.Context, id string, stream io.ReadWriteCloser) error {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })() // which ends the connection
	handshake, cancel := context.WithTimeout(ctx, handshakePatience)
	conn, err := h.peerOf(id).Connect(handshake, stream)
	if cancel(); err != nil {
		return err
	}
	h.announce(ctx, id)
	h.OnConnect()
	<-conn.Done()
	conn.Close()
	ctx = context.WithoutCancel(ctx)
	_ = h.Store.Computers.Seen(ctx, id) // it is only shown
	h.announce(ctx, id)
	return nil
}

// announce tells the members of a computer's project that it has come or gone.
func (h *Hub) announce(ctx context.Context, id string) {
	h.waiting.Hint(id)
	members, _ := h.Store.Projects.Members(ctx, id) // a client lists again after an outage
	for _, account := range members {
		h.Events.Publish(events.Account(account), events.ComputerChanged{ID: id})
	}
}

// Online reports whether a computer is connected.
func (h *Hub) Online(id string) bool { return h.connected(id) != nil }

// Reach returns a computer that is connected. Otherwise it fails with
// [remote.ErrOffline] or [ErrRevoked].
func (h *Hub) Reach(ctx context.Context, id string) (*remote.Peer, error) {
	if peer := h.connected(id); peer != nil {
		return peer, nil
	}
	if gone, _ := h.gone(ctx, id); gone { // in an outage, waiting is right
		return nil, ErrRevoked
	}
	return nil, remote.ErrOffline
}

func (h *Hub) gone(ctx context.Context, id string) (bool, error) {
	c, err := h.Store.Computers.Get(ctx, id)
	if errors.Is(err, computers.ErrNotFound) {
		return true, nil
	}
	return err == nil && c.Revoked(), err
}

func (h *Hub) connected(id string) *remote.Peer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if peer := h.peers[id]; peer != nil && peer.Online() {
		return peer
	}
	return nil
}

func (h *Hub) peerOf(id string) *remote.Peer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.peers[id] == nil {
		h.peers[id] = &remote.Peer{Returns: true}
	}
	return h.peers[id]
}

func (h *Hub) known() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.peers))
}

// forget cuts a computer off, and gives its processes up.
func (h *Hub) forget(id string) {
	h.mu.Lock()
	peer := h.peers[id]
	delete(h.peers, id)
	h.mu.Unlock()
	if peer != nil {
		peer.Close()
	}
}
