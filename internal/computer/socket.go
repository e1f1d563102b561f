package computer

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// Together these notice a dead link within 25 seconds.
const (
	pingEvery    = 10 * time.Second
	pingPatience = 15 * time.Second
)

// messageBytes keeps a ping from waiting behind the whole of a large file.
const messageBytes = 64 << 10

// socket is a WebSocket as a stream of bytes, which closes when its pings go
// unanswered.
type socket struct {
	net.Conn
	end     context.CancelFunc
	pinging sync.WaitGroup
}

// Stream returns what the wire protocol runs over. Closing it closes conn.
func Stream(conn *websocket.Conn) io.ReadWriteCloser {
	ctx, end := context.WithCancel(context.Background())
	s := &socket{Conn: websocket.NetConn(ctx, conn, websocket.MessageBinary), end: end}
	s.pinging.Go(func() {
		keepAlive(ctx, conn)
		_ = conn.CloseNow() // a farewell would wait on a dead link
	})
	return s
}

func keepAlive(ctx context.Context, conn *websocket.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		patience, cancel := context.WithTimeout(ctx, pingPatience)
		err := conn.Ping(patience)
		if cancel(); err != nil {
			return
		}
	}
}

func (s *socket) Write(data []byte) (written int, err error) {
	for message := range slices.Chunk(data, messageBytes) {
		n, err := s.Conn.Write(message)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (s *socket) Close() error {
	s.end()
	s.pinging.Wait()
	return nil
}
