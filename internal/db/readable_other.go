//go:build !unix

package db

import "net"

// readable cannot peek here. The first failure then resets the pool instead.
func readable(net.Conn) bool { return false }
