package egress_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/egress"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "93.184.215.14 ::ffff:93.184.215.14 2606:2800:21f::1 64:ff9b::5db8:d70e",
		false: "127.0.0.1 ::1 0.0.0.0 0.1.2.3 :: 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 168.63.129.16 198.18.0.1 224.0.0.1 " +
			"255.255.255.255 fc00::1 fe80::1%eth0 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::1 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			assert.Equal(t, want, egress.Public(netip.MustParseAddr(address)), address)
		}
	}
}

func TestTheAllowListOpensOnlyWhatItNames(t *testing.T) {
	list, err := egress.ParseAllowList("Wiki.Internal., search:8888\r\n10.2.0.0/16 [fd00::1]:80,10.9.9.9")
	require.NoError(t, err)
	for dial, want := range map[string]bool{
		"WIKI.internal 10.0.0.1:1": true, "a.wiki.internal 10.0.0.1:1": false, "search 10.0.0.1:8888": true, "search 10.0.0.1:80": false,
		"any 10.2.3.4:5": true, "any 10.3.0.1:5": false, "any [fd00::1]:80": true, "any [fd00::1]:81": false, "any 10.9.9.9:7": true, ". 10.0.0.1:1": false,
	} {
		host, to, _ := strings.Cut(dial, " ")
		assert.Equal(t, want, list.Check(host, netip.MustParseAddrPort(to)) == nil, dial)
	}
	for _, bad := range []string{"http://wiki", "*.internal", "wiki:0", "wiki:99999", "10.0.0.0/33", "10.0.0", ":80"} {
		_, err := egress.ParseAllowList(bad)
		assert.ErrorContains(t, err, bad)
	}
}

// pretend returns a dialer whose every connection ends at the test's own server.
func pretend(t *testing.T) (dialer egress.Dialer, dialled func() []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))
	t.Cleanup(server.Close)
	public, private := netip.MustParseAddr("93.184.215.14"), netip.MustParseAddr("10.0.0.1")
	var mu sync.Mutex
	var addresses []string
	answers := map[string][]netip.Addr{"public.test": {public}, "private.test": {private}, "both.test": {private, public}, "fickle.test": {public}}
	dialer = egress.Dialer{
		Check: egress.AllowList(nil).Check,
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			mu.Lock()
			defer mu.Unlock()
			found := answers[host]
			if host == "fickle.test" {
				answers[host] = []netip.Addr{private}
			}
			return found, nil
		},
		Connect: func(_ context.Context, _, address string) (net.Conn, error) {
			mu.Lock()
			defer mu.Unlock()
			addresses = append(addresses, address)
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}
	return dialer, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return addresses
	}
}

func get(client *http.Client, address string) (status int, body string, _ error) {
	response, err := client.Get(address)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func TestEveryDialAndRedirectIsChecked(t *testing.T) {
	dialer, dialled := pretend(t)
	for address, refused := range map[string]bool{
		"public.test/?to=http://both.test": false, "private.test": true, "[::ffff:10.0.0.1]": true,
		"public.test/?to=http://private.test": true, "public.test/?to=http://10.0.0.1": true, "fickle.test/?to=/again": true,
	} {
		_, _, err := get(dialer.Client(), "http://"+address)
		assert.Equal(t, [2]bool{refused, refused}, [2]bool{err != nil, errors.Is(err, sdk.ErrAddressRefused)}, "%s: %v", address, err)
	}
	assert.Equal(t, strings.Fields(strings.Repeat("93.184.215.14:80 ", 5)), dialled())
	_, err := dialer.Dial(t.Context(), "unix", "socket")
	require.ErrorContains(t, err, "only tcp")
	_, err = dialer.Dial(t.Context(), "tcp", "absent.test:80")
	require.ErrorContains(t, err, "has no address")
}

func TestTheProxyHasTheSameRules(t *testing.T) {
	dialer, dialled := pretend(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { dialer.ServeProxy(t.Context(), listener) })
	t.Cleanup(serving.Wait)
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()}), DisableKeepAlives: true}}

	status, body, err := get(client, "http://public.test/?to=http://private.test")
	require.NoError(t, err)
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, body, "private.test:80 is not public")
	_, _, err = get(client, "https://private.test")
	require.ErrorContains(t, err, "Forbidden")
	assert.Equal(t, []string{"93.184.215.14:80"}, dialled())
}
