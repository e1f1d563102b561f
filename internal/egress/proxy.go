package egress

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// maxConnections keeps one proxy's clients from using up the daemon's descriptors.
	maxConnections = 128
	maxHeaderBytes = 64 << 10
	acceptPause    = 100 * time.Millisecond
)

// ServeProxy serves an HTTP proxy until ctx ends, and closes the listener.
func (d Dialer) ServeProxy(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	ServeConnections(ctx, listener, d.relay)
}

// ServeConnections returns when the listener is closed, and ctx has ended its connections.
func ServeConnections(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
	var open sync.WaitGroup
	defer open.Wait()
	for slots := make(chan struct{}, maxConnections); ; {
		slots <- struct{}{}
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			<-slots
			time.Sleep(acceptPause)
			continue
		}
		open.Go(func() {
			defer func() { _, _ = client.Close(), <-slots }()
			defer context.AfterFunc(ctx, func() { _ = client.Close() })()
			serve(ctx, client)
		})
	}
}

// relay serves one request: a tunnel, or one of plain HTTP.
func (d Dialer) relay(ctx context.Context, client net.Conn) {
	limited := &io.LimitedReader{R: client, N: maxHeaderBytes}
	reader := bufio.NewReader(limited)
	request, err := http.ReadRequest(reader)
	if err != nil || request.URL.Host == "" || request.Method != http.MethodConnect && request.URL.Scheme != "http" {
		refuse(client, http.StatusBadRequest, "this is a proxy for HTTP and for CONNECT")
		return
	}
	limited.N = math.MaxInt64
	server, err := d.Dial(ctx, "tcp", net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80")))
	if errors.Is(err, sdk.ErrAddressRefused) {
		refuse(client, http.StatusForbidden, err.Error())
		return
	} else if err != nil {
		refuse(client, http.StatusBadGateway, err.Error())
		return
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if request.Method == http.MethodConnect {
		_, _ = io.WriteString(client, "HTTP/1.1 200 Connected\r\n\r\n") // the splice meets the same failure
		Splice(client, reader, server)
		return
	}
	defer func() { _ = server.Close() }()
	request.Close = true // the next request may be for another server
	request.Header.Del("Connection")
	request.Header.Del("Proxy-Connection")
	if request.Write(server) == nil {
		_, _ = io.Copy(client, server) // the client sees that it was cut short
	}
}

func refuse(client net.Conn, status int, reason string) {
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n%s\n", status, http.StatusText(status), reason) // it may have left
}

// Splice copies both ways until the server has finished, and closes both ends.
func Splice(client net.Conn, fromClient io.Reader, server net.Conn) {
	var sending sync.WaitGroup
	sending.Go(func() {
		_, _ = io.Copy(server, fromClient)
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	})
	_, _ = io.Copy(client, server)
	_, _ = client.Close(), server.Close()
	sending.Wait()
}
