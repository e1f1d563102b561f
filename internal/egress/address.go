// Package egress decides which addresses sandboxes and plugins reach, and has
// the dialer and the proxy that hold them to it.
package egress

import (
	"net"
	"net/netip"
	"slices"
)

// metadataServices hand out a cloud server's credentials, beside those that are link-local.
var metadataServices = []netip.Addr{
	netip.MustParseAddr("100.100.100.200"), netip.MustParseAddr("168.63.129.16"),
	netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd20:ce::254"),
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	// reserved are IANA's special-purpose blocks that netip takes for global.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("192.88.99.0/24"), netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"), netip.MustParsePrefix("203.0.113.0/24"), netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), netip.MustParsePrefix("2001:db8::/32"), netip.MustParsePrefix("2002::/16"),
		netip.MustParsePrefix("3fff::/20"),
	}
)

// Barred reports whether an address is the server's own, or trusts the server for where it is.
func Barred(address netip.Addr) bool {
	address = plain(address)
	own, err := net.InterfaceAddrs()
	return err != nil || !address.IsGlobalUnicast() || slices.Contains(metadataServices, address) ||
		slices.ContainsFunc(own, func(a net.Addr) bool {
			network, ok := a.(*net.IPNet)
			return ok && network.IP.Equal(address.AsSlice())
		})
}

// Public reports whether an address is another machine's on the internet.
func Public(address netip.Addr) bool {
	if address = plain(address); nat64.Contains(address) { // a gateway leads it to the IPv4 address at its end
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return (address.Is4() || globalIPv6.Contains(address)) && !address.IsPrivate() && !Barred(address) &&
		!slices.ContainsFunc(reserved, func(block netip.Prefix) bool { return block.Contains(address) })
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }
