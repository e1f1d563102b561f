package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"github.com/elowend/elowen/internal/egress"
	"github.com/elowend/elowen/plugins/sdk"
)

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
	serving.Go(func() { egress.Dialer{Check: p.checkAddress}.ServeProxy(ctx, listener) })
	launch.cleanups = append(launch.cleanups, func() {
		_ = listener.Close() // which removes the socket, through dir
		cancel()
		serving.Wait()
		_ = dir.Close()
	})
	return nil
}

func (p *Pool) checkAddress(_ string, to netip.AddrPort) error {
	if p.Barred(to.Addr()) {
		return fmt.Errorf("%w: a sandbox cannot reach the server itself", sdk.ErrAddressRefused)
	}
	return nil
}
