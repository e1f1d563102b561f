// Package wire is a framed protocol with JSON payloads, for any ordered stream
// of bytes. It is symmetrical: either end makes concurrent calls, which can
// stream partial results and be cancelled, and sends notifications.
//
// Frames are read in order by one goroutine, which also runs the receivers of
// notifications and partial results. Nothing is queued, so a slow receiver holds
// up the sender. A receiver must therefore not send, nor wait for a call.
//
// Nothing is repeated and nothing has a deadline. To give up on a peer that has
// stopped reading or answering, close the connection.
package wire

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	// Version is that of the framing.
	Version = 1
	// DefaultMaxFrame is the frame limit, in bytes, unless one is configured.
	DefaultMaxFrame = 64 << 20
	// DefaultMaxCalls is how many calls an end handles at once by default.
	DefaultMaxCalls = 1024

	maxHelloBytes = 4 << 10
	readBuffer    = 32 << 10
)

// ErrClosed is in the chain of every error that the end of a connection causes.
// A call that fails with it may or may not have been carried out.
var ErrClosed = errors.New("the connection is closed")

// Config is one end of a connection.
type Config struct {
	// Protocol names the methods and their version. Both ends give the same.
	Protocol string
	// MaxFrame and MaxCalls bound what this end accepts. The handshake tells the
	// peer, whose further calls wait their turn.
	MaxFrame, MaxCalls int
	// Calls answers the peer's calls, by method.
	Calls map[string]Handler
	// Notes takes the peer's notifications, by method. Others are ignored.
	Notes map[string]Receiver
}

type hello struct {
	Version  int    `json:"version"`
	Protocol string `json:"protocol"`
	MaxFrame int    `json:"maxFrame"`
	MaxCalls int    `json:"maxCalls"`
}

// Conn is one end of a connection. It is safe for concurrent use.
type Conn struct {
	config Config
	stream io.ReadWriteCloser
	peer   hello
	// window holds a token for each call that awaits its answer.
	window chan struct{}

	alive   context.Context
	end     context.CancelCauseFunc
	closing sync.Once
	// drained is closed when the last frame has been delivered.
	drained chan struct{}
	workers sync.WaitGroup

	writing sync.Mutex

	mu       sync.Mutex
	lastID   uint64
	outgoing map[uint64]*outgoing
	incoming map[uint64]context.CancelFunc
}

// Open shakes hands, for as long as ctx lasts, and then serves the peer. It
// closes the stream if it fails. Closing the stream must end its reads and writes.
func Open(ctx context.Context, stream io.ReadWriteCloser, config Config) (*Conn, error) {
	config.MaxFrame, config.MaxCalls = cmp.Or(config.MaxFrame, DefaultMaxFrame), cmp.Or(config.MaxCalls, DefaultMaxCalls)
	c := &Conn{
		config: config, stream: stream, drained: make(chan struct{}),
		outgoing: map[uint64]*outgoing{}, incoming: map[uint64]context.CancelFunc{},
	}
	c.alive, c.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { c.fail(ctx.Err()) })()
	reader := bufio.NewReaderSize(stream, readBuffer)
	if err := c.shakeHands(reader); err != nil {
		c.fail(err)
		return nil, fmt.Errorf("handshake: %w", cmp.Or(ctx.Err(), err))
	}
	c.window = make(chan struct{}, c.peer.MaxCalls)
	c.workers.Go(func() {
		defer close(c.drained)
		c.fail(c.read(reader))
	})
	return c, nil
}

func (c *Conn) shakeHands(reader io.Reader) error {
	sent := make(chan error, 1)
	go func() { // on a stream without a buffer, both ends would wait to write
		own := hello{Version: Version, Protocol: c.config.Protocol, MaxFrame: c.config.MaxFrame, MaxCalls: c.config.MaxCalls}
		data, err := encode(frame{kind: kindHello}, own, maxHelloBytes)
		if err == nil {
			_, err = c.stream.Write(data)
		}
		sent <- err
	}()
	f, err := readFrame(reader, maxHelloBytes)
	if err != nil {
		return err
	}
	if f.kind != kindHello || json.Unmarshal(f.payload, &c.peer) != nil {
		return errors.New("the peer did not begin with a hello")
	}
	switch err := <-sent; {
	case c.peer.Version != Version:
		return fmt.Errorf("the peer frames by version %d, and this end by %d", c.peer.Version, Version)
	case c.peer.Protocol != c.config.Protocol:
		return fmt.Errorf("the peer speaks %q, and this end %q", c.peer.Protocol, c.config.Protocol)
	case c.peer.MaxFrame < headerBytes || c.peer.MaxCalls < 1:
		return errors.New("the peer's limits allow nothing")
	default:
		return err
	}
}

func (c *Conn) read(reader io.Reader) error {
	for c.alive.Err() == nil {
		f, err := readFrame(reader, c.config.MaxFrame)
		if err == nil {
			err = c.deliver(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) deliver(f frame) error {
	switch f.kind {
	case kindCall:
		return c.accept(f)
	case kindCancel:
		c.cancel(f.id)
	case kindPartial, kindResult, kindError:
		return c.answered(f)
	case kindNote:
		if receive := c.config.Notes[f.method]; receive != nil {
			return receive(f.payload)
		}
	case kindHello:
		return errors.New("the peer sent a second hello")
	}
	return nil
}

// Notify sends a notification. The peer has taken it before it sees anything
// that is sent afterwards.
func (c *Conn) Notify(method string, params any) error {
	return c.send(frame{kind: kindNote, method: method}, params)
}

func encode(f frame, payload any, limit int) (data []byte, err error) {
	if f.payload, err = json.Marshal(payload); err != nil {
		return nil, err
	}
	return f.encode(limit)
}

// send writes a frame with one Write, so that a WebSocket carries it as one message.
func (c *Conn) send(f frame, payload any) error {
	data, err := encode(f, payload, c.peer.MaxFrame)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.alive.Err() != nil {
		return c.Err() // what a handler returns for the end of the connection is no answer
	}
	if _, err := c.stream.Write(data); err != nil {
		c.fail(err)
		return c.Err()
	}
	return nil
}

func (c *Conn) fail(cause error) {
	if cause == nil {
		c.end(ErrClosed)
	} else {
		c.end(fmt.Errorf("%w: %v", ErrClosed, cause)) //nolint:errorlint // a call must not mistake the cause for its own refusal
	}
	c.closing.Do(func() { _ = c.stream.Close() }) // nothing is buffered
}

// Done is closed when the connection has ended, at either end.
func (c *Conn) Done() <-chan struct{} { return c.alive.Done() }

// Err says why the connection has ended, or is nil.
func (c *Conn) Err() error { return context.Cause(c.alive) }

// Close ends the connection, cancels the running handlers and waits for them.
// So a handler or a receiver must not call it.
func (c *Conn) Close() {
	c.fail(nil)
	c.workers.Wait()
}
