package tooltest

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Alive reports whether the process with a pid, as a shell printed it, runs. One
// that only waits to be reaped does not. It needs Linux.
func Alive(t testing.TB, pid string) bool {
	t.Helper()
	pid = strings.TrimSpace(pid)
	require.Regexp(t, `^[0-9]+$`, pid)
	require.FileExists(t, "/proc/self/status")
	status, err := os.ReadFile("/proc/" + pid + "/status")
	return err == nil && !strings.Contains(string(status), "State:\tZ") && !strings.Contains(string(status), "State:\tX")
}
