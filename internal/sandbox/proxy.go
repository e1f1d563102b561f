package sandbox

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
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// maxConnections keeps one sandbox from using up the daemon's descriptors.
	maxConnections = 128
	maxHeaderBytes = 64 << 10
	dialPatience   = 30 * time.Second
	acceptPause    = 100 * time.Millisecond
)

var errBarred = errors.New("a sandbox cannot reach the server itself")

// metadataServices hand out a cloud server's credentials, beside those that are link-local.
var metadataServices = []netip.Addr{
	netip.MustParseAddr("100.100.100.200"), netip.MustParseAddr("168.63.129.16"),
	netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd20:ce::254"),
}

// barred reports whether an address is the server's own, or trusts the server for where it is.
func barred(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	own, err := net.InterfaceAddrs()
	return err != nil || !address.IsGlobalUnicast() || slices.Contains(metadataServices, address) ||
		slices.ContainsFunc(own, func(a net.Addr) bool {
			network, ok := a.(*net.IPNet)
			return ok && network.IP.Equal(address.AsSlice())
		})
}

// openProxy serves an HTTP proxy on a socket, which is a sandbox's only way out.
func (p *Pool) openProxy(launch *launch, socket string) error {
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return err
	}
	_ = os.Remove(socket) // a killed daemon leaves it
	// The whole path may be longer than a socket's can be.
	listener, err := net.Listen("unix", fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(socket)))
	if err != nil {
		return errors.Join(err, dir.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { serveConnections(ctx, listener, p.relay) })
	launch.cleanups = append(launch.cleanups, func() {
		cancel()
		_ = listener.Close() // which removes the socket, through dir
		serving.Wait()
		_ = dir.Close()
	})
	return nil
}

// serveConnections returns when the listener is closed, and ctx has ended its connections.
func serveConnections(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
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
func (p *Pool) relay(ctx context.Context, client net.Conn) {
	limited := &io.LimitedReader{R: client, N: maxHeaderBytes}
	reader := bufio.NewReader(limited)
	request, err := http.ReadRequest(reader)
	if err != nil || request.URL.Host == "" || request.Method != http.MethodConnect && request.URL.Scheme != "http" {
		refuse(client, http.StatusBadRequest, "this is a proxy for HTTP and for CONNECT")
		return
	}
	limited.N = math.MaxInt64
	// The check is of the address that is dialled, whatever name led to it.
	dialer := net.Dialer{Timeout: dialPatience, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || p.Barred(to.Addr()) {
			return errBarred
		}
		return nil
	}}
	server, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80")))
	if errors.Is(err, errBarred) {
		refuse(client, http.StatusForbidden, errBarred.Error())
		return
	} else if err != nil {
		refuse(client, http.StatusBadGateway, err.Error())
		return
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if request.Method == http.MethodConnect {
		_, _ = io.WriteString(client, "HTTP/1.1 200 Connected\r\n\r\n") // the splice meets the same failure
		splice(client, reader, server)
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
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nConnection: close\r\n\r\n%s\n", status, http.StatusText(status), reason) // it may have left
}

// splice copies both ways until the server has finished, and closes both ends.
func splice(client net.Conn, fromClient io.Reader, server net.Conn) {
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
