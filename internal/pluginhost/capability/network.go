package capability

import (
	"net/netip"

	"github.com/elowend/elowen/internal/egress"
	"github.com/elowend/elowen/plugins/sdk"
)

func (h holder) Network() (sdk.Network, error) {
	return give[sdk.Network](h, sdk.CanUseNetwork, egress.Dialer{Check: h.checkAddress})
}

// checkAddress reads the allow-list each time, so a change holds from the next connection.
func (p *Parts) checkAddress(host string, to netip.AddrPort) error {
	list, err := egress.ParseAllowList(p.Settings.Current().NetworkAllow)
	if err != nil {
		return err
	}
	return list.Check(host, to)
}
