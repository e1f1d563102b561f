//go:build linux

package sandbox_test

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/sandbox"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/plugins/sdk"
)

// ownPool is a pool beside the daemon's, with the key of a new member's own project.
func (s *site) ownPool(barred func(netip.Addr) bool) (*sandbox.Pool, sandbox.Key) {
	user, ada := s.member("ada")
	account, err := strconv.ParseInt(user.ID, 10, 64)
	require.NoError(s.T, err)
	pool := sandbox.NewPool(sandbox.Config{
		Store: s.OpenStore(), Home: s.Home, Logger: slog.Default(), Command: instance.SandboxCommand(s.T), Barred: barred,
	})
	s.T.Cleanup(pool.Close)
	return pool, sandbox.Key{AccountID: account, ProjectID: projectOf(ada, "managed").ID}
}

var adasScope = remote.Scope{WorkDir: "/ada"}

func output(t *testing.T, executor sdk.Executor, script string) string {
	t.Helper()
	var printed strings.Builder
	process, err := executor.Start(t.Context(), sdk.Command{Script: script}, &printed)
	require.NoError(t, err)
	process.Release()
	<-process.Gone()
	return printed.String()
}

func TestNoCommandWritesInAReadOnlySandbox(t *testing.T) {
	t.Parallel()
	pool, key := inProcess(t).ownPool(nil)
	assert.Empty(t, output(t, pool.Executor(key, adasScope), "touch file ~/file"))
	key.ReadOnly = true
	readOnly := pool.Executor(key, adasScope)
	assert.Equal(t, 2, strings.Count(output(t, readOnly, "touch file ~/file /tmp/file"), "Read-only file system"))
	assert.ErrorIs(t, readOnly.WriteFile(t.Context(), "new", nil, ""), sdk.ErrReadOnly)
}

func TestLandlockAndTheMountsEachFenceWhatTheOtherLeavesOpen(t *testing.T) {
	t.Parallel()
	pool, key := inProcess(t).ownPool(nil)
	executor := pool.Executor(key, adasScope)
	// A managed project has no use for this directory, which is mounted writable all the same.
	assert.Contains(t, output(t, executor, "touch /run/elowen/home/file"), "Permission denied")
	if os.Geteuid() == 0 { // who owns the device, and could change its mode
		assert.Contains(t, output(t, executor, "cat /proc/self/mountinfo"), " /dev/null ro,")
	}
}

func TestMembershipIsCheckedOnEachOperation(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	pool, key := s.ownPool(nil)
	executor := pool.Executor(key, adasScope)
	process, err := executor.Start(t.Context(), sdk.Command{Script: "sleep 600"}, io.Discard)
	require.NoError(t, err)
	process.Release()

	s.Call(http.MethodPatch, "/users/"+strconv.FormatInt(key.AccountID, 10), args{"projectIds": []string{projectOf(s.Session, "host").ID}}, nil)
	_, err = executor.ListDir(t.Context(), ".", 1)
	require.ErrorIs(t, err, projects.ErrNotFound)
	pool.Review(t.Context())
	assert.True(t, (<-process.Exited()).Lost)
}

func TestRemovalLeavesTheFilesAlone(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	pool, key := s.ownPool(nil)
	output(t, pool.Executor(key, adasScope), "touch file ~/file")
	_, err := pool.TakeSnapshot(t.Context(), key.ProjectID, "")
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, pool.Remove(t.Context(), key.ProjectID))
	}
	assert.Zero(t, pool.Running(key.ProjectID))
	assert.FileExists(t, s.Home.ProjectFiles(key.ProjectID)+"/file")
	assert.NoDirExists(t, s.Home.Project(key.ProjectID)+"/home")
	assert.NoDirExists(t, s.Home.Project(key.ProjectID)+"/snapshots")
}

// throughProxy is a command that sends the proxy a request, and prints the reply.
func throughProxy(request string) string {
	return `exec 3<>/dev/tcp/127.0.0.1/${HTTPS_PROXY##*:}; printf '` + request + `' >&3; cat <&3`
}

func TestTheNetworkIsOffUntilItIsAllowed(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "served "+r.URL.Path) }))
	defer server.Close()
	address := server.Listener.Addr().String()
	pool, key := s.ownPool(func(netip.Addr) bool { return false }) // the test's server stands for another machine
	executor := pool.Executor(key, adasScope)
	assert.Equal(t, "[]\n", output(t, executor, `echo "[$HTTPS_PROXY]"`))

	s.configure(key.ProjectID, contract.SandboxChange{Network: new(true)})
	assert.Contains(t, output(t, executor, throughProxy(`GET http://`+address+`/plain HTTP/1.1\r\nHost: x\r\n\r\n`)), "served /plain")
	assert.Contains(t, output(t, executor, throughProxy(`CONNECT `+address+` HTTP/1.1\r\n\r\nGET /tunnel HTTP/1.0\r\n\r\n`)), "served /tunnel")
	assert.Contains(t, output(t, executor, throughProxy(`nonsense\r\n\r\n`)), "400 Bad Request")
}

func TestWithTheNetworkAllowedTheDaemonIsStillOutOfReach(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	daemon, err := url.Parse(s.Client.URL)
	require.NoError(t, err)
	for _, runtime := range []string{"bubblewrap", "podman"} {
		_, as := s.member(runtime)
		id := projectOf(as, "managed").ID
		if s.configure(id, contract.SandboxChange{Network: new(true)}); runtime == "podman" {
			s.inPodman(id)
		}
		c := converse(as, id)
		s.cannot(c, "exec 3<>/dev/tcp/127.0.0.1/"+daemon.Port())
		for _, host := range []string{"127.0.0.1", "localhost", "::ffff:127.0.0.1"} {
			request := "CONNECT " + net.JoinHostPort(host, daemon.Port()) + ` HTTP/1.1\r\n\r\n`
			assert.Contains(t, s.run(c, throughProxy(request)), "403 Forbidden", host)
		}
	}
}
