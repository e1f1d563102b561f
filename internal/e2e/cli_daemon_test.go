//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/cluster"
	"github.com/elowend/elowen/internal/daemon"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// newDetachedShell is for a test whose commands start the daemon.
func newDetachedShell(t *testing.T) cliShell {
	t.Helper()
	sh := newCLIShell(t)
	t.Cleanup(func() {
		if pid, _ := daemon.Holder(sh.Home); pid > 0 {
			assert.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
			cliAwaitUnlocked(sh)
		}
		assert.NoError(t, cluster.Destroy(context.Background(), sh.Home.Postgres()))
		log, _ := os.ReadFile(sh.Home.LogFile())
		_, _ = sh.Log.Write(log)
	})
	return sh
}

func cliAwaitUnlocked(sh cliShell) {
	assert.Eventually(sh.T, func() bool {
		pid, err := daemon.Holder(sh.Home)
		return pid == 0 && err == nil
	}, time.Minute, 5*time.Millisecond)
}

func cliDaemonPID(sh cliShell) int {
	var health contract.Health
	require.NoError(sh.T, json.Unmarshal([]byte(sh.ok("status", "--json")), &health))
	require.Positive(sh.T, health.PID)
	return health.PID
}

func TestCLIStartsAndStopsAPrivateInstance(t *testing.T) {
	sh := newDetachedShell(t)
	sh.DatabaseURL = ""
	assert.Contains(t, sh.fails("status"), "elowen up")
	assert.Contains(t, sh.fails("conversation", "list"), "elowen up")
	assert.Regexp(t, `ok +postgresql: version`, sh.ok("doctor"))

	model := scripted.Start(t, scripted.Always(scripted.Text("Hello.")))
	first := sh.exits(0, "provider", "add", "local", "--api", "openai-chat", "--base-url", model.URL(provider.OpenAIChat))
	assert.Contains(t, first.Stderr, "Choose a password")
	assert.Contains(t, first.Stdout, "local/scripted-1 is the default model")
	log, err := os.Stat(sh.Home.LogFile())
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), log.Mode())
	assert.Contains(t, sh.ok("up"), "already running")
	assert.Regexp(t, `ok +provider local`, sh.ok("doctor"))

	assert.Equal(t, "Elowen has stopped\n", sh.ok("down"))
	assert.Contains(t, sh.ok("down"), "No daemon")
	assert.Equal(t, "Hello.\n", sh.ok("run", "hi"))

	private, err := cluster.Start(sh.Context, cluster.Config{Dir: sh.Home.Postgres()})
	require.NoError(t, err)
	paths := private.Paths()
	sockets := func() []string {
		found, err := filepath.Glob(filepath.Join(paths[len(paths)-1], ".s.PGSQL.*"))
		require.NoError(t, err)
		return found
	}
	require.NoError(t, syscall.Kill(cliDaemonPID(sh), syscall.SIGKILL))
	cliAwaitUnlocked(sh)
	require.NotEmpty(t, sockets())
	sh.ok("down")
	assert.Empty(t, sockets(), "the cluster of a killed daemon is stopped too")
}

func TestCLIUpsRace(t *testing.T) {
	sh := newDetachedShell(t)
	one, other := sh.background("up"), sh.background("up", "--listen", "127.0.0.1:0")
	both := one.exits(0) + other.exits(0)
	assert.Equal(t, 1, strings.Count(both, "Choose a password"), both)
	assert.Equal(t, 1, strings.Count(both, "already running"), both)
	pid := cliDaemonPID(sh)
	group, err := syscall.Getpgid(pid)
	require.NoError(t, err)
	assert.Equal(t, pid, group, "the daemon is detached")
	sh.ok("down")
}

func TestCLIProviderAddKeepsItsKeyFromAdoption(t *testing.T) {
	sh := newDetachedShell(t)
	model := scripted.Start(t, scripted.Always(scripted.Text("Hello.")))
	sh.with("OPENAI_API_KEY=for-the-gateway").ok("provider", "add", "gateway",
		"--api", "openai-chat", "--base-url", model.URL(provider.OpenAIChat), "--api-key-env", "OPENAI_API_KEY")
	providers := cliItems[contract.Provider](sh, "provider", "list")
	require.Len(t, providers, 1)
	assert.Equal(t, "gateway", providers[0].Name)
}

func TestCLINamesADatabaseThatIsAway(t *testing.T) {
	sh := newCLIShell(t)
	proxy := pgtest.NewProxy(t, sh.DatabaseURL)
	sh.DatabaseURL = proxy.URL()
	sh.Start()
	proxy.Cut()
	defer proxy.Restore()
	for _, args := range [][]string{{"status"}, {"conversation", "list"}, {"run", "hi"}} {
		assert.Contains(t, sh.fails(args...), "database is unavailable")
	}
}

func TestCLIUpShowsWhyTheDaemonExited(t *testing.T) {
	sh := newDetachedShell(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	assert.Contains(t, sh.fails("up", "--listen", taken.Addr().String()), "did not start: cannot listen on "+taken.Addr().String())
	require.NoError(t, taken.Close())
}

func TestCLIServeEndsOnSignals(t *testing.T) {
	sh := startCLIShell(t)
	require.NoError(t, sh.Process.End(os.Interrupt))
	sh.Start().UseModel(provider.Anthropic, scripted.Always(cliBash("echo beg''un; sleep 20")))
	conversation := sh.Converse(contract.NewConversation{Yolo: true})
	events := sh.Follow(conversation.Path("/events"), "")
	conversation.Send("go")
	events.Until(nil, contract.EventToolOutput)
	require.NoError(t, sh.Process.Signal(syscall.SIGTERM))
	require.NoError(t, sh.Process.Log.Await(sh.Context, "stopping"))
	assert.EqualError(t, sh.Process.End(syscall.SIGTERM), "exit status 130", "a second signal does not wait for the tool")
}

func TestCLIDoctorNamesEachFix(t *testing.T) {
	sh := newCLIShell(t)
	require.NoError(t, os.WriteFile(sh.Home.ConfigFile(), []byte(`{"lisen": 1}`), 0o600))
	report := sh.with("PATH="+t.TempDir(), "ELOWEN_DATABASE_URL=postgres://me:hunter2@db.invalid/elowen").exits(1, "doctor").Stdout
	assert.Regexp(t, `failed +config: .*lisen.*\n +fix: correct`, report)
	assert.Regexp(t, `failed +bash: .*\n +fix: install bash`, report)
	assert.Regexp(t, `warning +daemon: .*\n +fix: .*elowen up`, report)
	assert.NotContains(t, report, "hunter2")
}

func TestCLINamesAWrongURLOrToken(t *testing.T) {
	sh := startCLIShell(t)
	stranger := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(stranger.Close)
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(silent.Close)
	for env, want := range map[string]string{
		"ELOWEN_URL=" + silent.URL:   "cannot reach the daemon at " + silent.URL,
		"ELOWEN_URL=" + stranger.URL: "not how an Elowen daemon answers",
		"ELOWEN_URL=nonsense":        "must be a URL",
		"ELOWEN_TOKEN=wrong":         "Set ELOWEN_TOKEN",
	} {
		for _, args := range [][]string{{"status"}, {"model", "list"}, {"run", "hi"}} {
			assert.Contains(t, sh.with(env).fails(args...), want)
		}
	}
	elsewhere := sh.with("ELOWEN_HOME="+t.TempDir(), "ELOWEN_URL="+sh.Client.URL, "ELOWEN_TOKEN="+sh.Client.Token)
	assert.Contains(t, elsewhere.ok("api", "GET", "/me"), `"admin"`)
	assert.Equal(t, instance.Outcome{Stdout: "elowen dev\n"}, sh.exits(0, "version"))
	assert.Contains(t, sh.exits(2, "conversation", "nope").Stderr, "unknown command")
}
