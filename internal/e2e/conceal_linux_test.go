package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestItsOwnUserCannotReadTheDaemonsEnvironment(t *testing.T) {
	t.Parallel()
	const nobody = 65534
	home, err := os.MkdirTemp("", "elowen-concealed-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(home)) })
	user := new(syscall.SysProcAttr)
	if os.Geteuid() == 0 { // root may read anything
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		require.NoError(t, os.Chown(home, nobody, nobody))
	}
	// A database that never answers keeps the daemon at a known point of its start.
	database, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = database.Close() })
	daemon := exec.CommandContext(t.Context(), instance.Binary(t), "serve", "--listen", "127.0.0.1:0")
	daemon.Env = []string{"ELOWEN_HOME=" + home, fmt.Sprintf("ELOWEN_DATABASE_URL=postgres://elowen@%s/elowen", database.Addr())}
	daemon.SysProcAttr = user
	require.NoError(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	require.NoError(t, database.SetDeadline(time.Now().Add(time.Minute)))
	conn, err := database.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })

	look := exec.CommandContext(t.Context(), "cat", fmt.Sprintf("/proc/%d/environ", daemon.Process.Pid))
	look.Env, look.SysProcAttr = []string{"LC_ALL=C"}, user
	output, _ := look.CombinedOutput()
	assert.Contains(t, string(output), "Permission denied")
}
