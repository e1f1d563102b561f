package egress

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elowend/elowen/plugins/sdk"
)

// AllowList is what an operator lets plugins reach beside public addresses.
type AllowList []allowed

// allowed has a name or a network. Port zero is any.
type allowed struct {
	name    string
	network netip.Prefix
	port    uint16
}

// ParseAllowList reads hosts, host:port pairs and networks, between commas or spaces.
func ParseAllowList(text string) (list AllowList, _ error) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		entry, ok := parseAllowed(word)
		if !ok {
			return nil, fmt.Errorf("%.100q is not a host, a host:port pair or a network such as 10.2.0.0/16", word)
		}
		list = append(list, entry)
	}
	return list, nil
}

func parseAllowed(word string) (entry allowed, ok bool) {
	if network, err := netip.ParsePrefix(word); err == nil {
		return allowed{network: network}, true
	}
	if host, port, err := net.SplitHostPort(word); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return entry, false
		}
		word, entry.port = host, uint16(number)
	}
	if address, err := netip.ParseAddr(strings.Trim(word, "[]")); err == nil {
		entry.network = netip.PrefixFrom(plain(address), plain(address).BitLen())
		return entry, true
	}
	entry.name = plainName(word)
	mistypedAddress := strings.Trim(entry.name, "0123456789.") == ""
	return entry, !mistypedAddress && strings.Trim(entry.name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

func plainName(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// Check is a [Dialer.Check] that passes what is public or listed.
func (l AllowList) Check(host string, to netip.AddrPort) error {
	listed := slices.ContainsFunc(l, func(a allowed) bool {
		return (a.port == 0 || a.port == to.Port()) && (a.name != "" && a.name == plainName(host) || a.network.Contains(plain(to.Addr())))
	})
	if listed || Public(to.Addr()) {
		return nil
	}
	return fmt.Errorf("%w: %s is not public; an administrator can list it in the setting networkAllow",
		sdk.ErrAddressRefused, net.JoinHostPort(host, strconv.Itoa(int(to.Port()))))
}
