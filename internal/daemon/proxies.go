package daemon

import (
	"fmt"
	"net/netip"
	"strings"
)

// parseProxies reads addresses and networks. An entry may hold several, with
// commas or spaces between them.
func parseProxies(entries []string) (networks []netip.Prefix, err error) {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(entries, " "), ",", " ")) {
		network, err := netip.ParsePrefix(entry)
		if address, notOne := netip.ParseAddr(entry); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("a trusted proxy must be an address or a network, such as 10.0.0.0/8, not %q", entry)
		}
		networks = append(networks, network)
	}
	return networks, nil
}
