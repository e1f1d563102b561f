//go:build unix

package db

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// readable reports, without blocking or consuming, whether a read would return.
func readable(conn net.Conn) bool {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return true
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	quiet := false
	err = raw.Control(func(fd uintptr) {
		var first [1]byte
		_, _, err := syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK) // Go's sockets never block
		quiet = errors.Is(err, syscall.EAGAIN)
	})
	return err != nil || !quiet
}
