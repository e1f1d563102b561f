package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientAddress follows X-Forwarded-For back through the trusted proxies. What
// stands to the left of the first other address is that client's own claim.
func (s *Server) clientAddress(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	if s.trusts(address) {
		for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
			before := parseAddress(strings.TrimSpace(hop))
			if !before.IsValid() || !s.trusts(address) {
				break
			}
			address = before
		}
	}
	return address.String()
}

// overHTTPS reports whether the client's own connection is encrypted.
func (s *Server) overHTTPS(r *http.Request) bool {
	scheme, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
	return r.TLS != nil || (strings.EqualFold(strings.TrimSpace(scheme), "https") && s.trusts(parseAddress(r.RemoteAddr)))
}

func (s *Server) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(s.TrustedProxies, func(network netip.Prefix) bool { return network.Contains(address) })
}

// parseAddress reads an address with or without a port.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return address.Unmap().WithZone("")
}
