package provider_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestBaseURLAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	const gemini = "/v1beta/models/model-1:streamGenerateContent?alt=sse"
	for _, c := range []struct {
		api   provider.API
		bases []string
		want  string
	}{
		{anthropic, []string{"", "/", "/v1", "/v1/ ", "/v1/messages"}, "/v1/messages"},
		{anthropic, []string{"/v1/account/anthropic"}, "/v1/account/anthropic/v1/messages"},
		{chat, []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"}, "/v1/chat/completions"},
		{chat, []string{"/api", "/api/v1"}, "/api/v1/chat/completions"},
		{chat, []string{"/v1beta/openai/"}, "/v1beta/openai/chat/completions"},
		{chat, []string{"/paas/v4"}, "/paas/v4/chat/completions"},
		{chat, []string{"/openai/deployments/d?api-version=1"}, "/openai/deployments/d/chat/completions?api-version=1"},
		{responses, []string{"", "/v1/"}, "/v1/responses"},
		{google, []string{"", "/", "/v1", "/v1beta/"}, gemini},
	} {
		asked := make(chan string, 1)
		root := serve(t, func(_ http.ResponseWriter, r *http.Request) { asked <- r.RequestURI }).BaseURL
		for _, base := range c.bases {
			_, _ = ask(t, c.api, provider.Endpoint{BaseURL: root + base}, promptFor(c.api))
			assert.Equal(t, c.want, <-asked, base)
		}
	}
}

func TestBadEndpointIsRefused(t *testing.T) {
	t.Parallel()
	const base = "https://provider.invalid"
	for says, endpoints := range map[string][]provider.Endpoint{
		"base URL":        {{}, {BaseURL: "localhost:11434"}, {BaseURL: "ftp://provider.invalid"}, {BaseURL: "http://"}, {BaseURL: "http://u:secret@bad host"}},
		"header name":     {{BaseURL: base, Headers: map[string]string{"X Y": "1"}}, {BaseURL: base, Headers: map[string]string{"": "1"}}},
		"line break":      {{BaseURL: base, Headers: map[string]string{"X": "secret\r\nY: 2"}}},
		"cannot be set":   {{BaseURL: base, Headers: map[string]string{"content-length": "1"}}},
		"given twice":     {{BaseURL: base, Headers: map[string]string{"x": "1", "X": "2"}}},
		"PEM":             {{BaseURL: base, CACertPEM: "secret"}},
		"idle timeout -1": {{BaseURL: base, IdleTimeout: -1}},
	} {
		for _, endpoint := range endpoints {
			_, err := provider.NewClient(formatOf(t, chat), endpoint)
			require.ErrorContains(t, err, says)
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}

func TestCustomHeadersAreSent(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, api provider.API) {
		server := scripted.Start(t, scripted.Always(scripted.Text("ok")), scripted.WithKey(testKey))
		_, err := ask(t, api, provider.Endpoint{BaseURL: server.URL(api), Headers: map[string]string{"x-team": "blue", "user-agent": "mine"}}, promptFor(api))
		require.NoError(t, err)
		assert.Equal(t, "blue", server.Requests()[0].Header.Get("X-Team"))
		assert.Equal(t, []string{"mine"}, server.Requests()[0].Header.Values("User-Agent"))
	})
}

func TestRedirectIsFollowedOnlyWithinItsOrigin(t *testing.T) {
	t.Parallel()
	elsewhere := scripted.Start(t, scripted.Always(scripted.Text("ok")))
	mux := http.NewServeMux()
	mux.Handle("/v1/messages", elsewhere)
	mux.Handle("/moved/", http.RedirectHandler("/v1/messages", http.StatusPermanentRedirect))
	mux.Handle("/away/", http.RedirectHandler(elsewhere.URL(anthropic)+"/v1/messages", http.StatusTemporaryRedirect))
	root := serve(t, mux.ServeHTTP).BaseURL

	_, err := ask(t, anthropic, provider.Endpoint{BaseURL: root + "/away"}, promptFor(anthropic))
	assert.ErrorContains(t, err, "redirects to")
	assert.Empty(t, elsewhere.Requests())

	_, err = ask(t, anthropic, provider.Endpoint{BaseURL: root + "/moved"}, promptFor(anthropic))
	require.NoError(t, err)
	assert.Equal(t, testKey, elsewhere.Requests()[0].Key)
}

const privateHost = "provider.invalid"

// privateTLS serves a scripted provider over HTTP/2 with a certificate of its own.
func privateTLS(t *testing.T) (server *httptest.Server, caPEM string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{privateHost}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)

	server = httptest.NewUnstartedServer(scripted.Start(t, scripted.Always(scripted.Text("private"))))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}

func TestPrivateCA(t *testing.T) {
	t.Parallel()
	server, ca := privateTLS(t)
	_, err := ask(t, chat, provider.Endpoint{BaseURL: server.URL}, promptFor(chat))
	assert.Equal(t, provider.KindInvalid, failureOf(t, err).Kind)
	assert.ErrorContains(t, err, "not trusted")

	reply, err := ask(t, chat, provider.Endpoint{BaseURL: server.URL, CACertPEM: "\uFEFF" + strings.ReplaceAll(ca, "\n", "\r\n")}, promptFor(chat))
	require.NoError(t, err)
	assert.Equal(t, "private", textOf(reply, journal.BlockText))

	plain := strings.Replace(answering(t, http.StatusOK, "").BaseURL, "http:", "https:", 1)
	_, err = ask(t, chat, provider.Endpoint{BaseURL: plain}, promptFor(chat))
	assert.ErrorContains(t, err, "does not speak TLS")
}

// Go reads the proxy variables once and never proxies loopback, so the client runs
// in a child process, and names a host that only the test's proxy knows.
func TestHTTPSProxy(t *testing.T) {
	t.Parallel()
	if ca := os.Getenv("ELOWEN_TEST_PROXY_CA"); ca != "" {
		_, err := ask(t, chat, provider.Endpoint{BaseURL: "https://" + privateHost + ":444", CACertPEM: ca}, promptFor(chat))
		assert.ErrorContains(t, err, "407 Proxy Authentication Required")
		reply, err := ask(t, chat, provider.Endpoint{BaseURL: "https://" + privateHost, CACertPEM: ca}, promptFor(chat))
		require.NoError(t, err)
		assert.Equal(t, "private", textOf(reply, journal.BlockText))
		return
	}
	server, ca := privateTLS(t)
	var tunnels atomic.Int32
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != privateHost+":443" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnels.Add(1)
		tunnel(t, w, server.Listener.Addr().String())
	})
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestHTTPSProxy$")
	child.Env = append(os.Environ(), "ELOWEN_TEST_PROXY_CA="+ca, "HTTPS_PROXY="+proxy.BaseURL, "NO_PROXY=", "no_proxy=")
	output, err := child.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.EqualValues(t, 1, tunnels.Load())
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	upstream, err := net.Dial("tcp", address)
	if !assert.NoError(t, err) {
		return
	}
	defer upstream.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if !assert.NoError(t, err) {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, upstream) }()
	_, _ = io.Copy(upstream, client)
}
