package instance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func binaryPath() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("elowen-test-%d", os.Getpid()), "elowen")
}

// build compiles the daemon once, with the race detector if the tests have it.
var build = sync.OnceValue(func() error {
	args := []string{"build", "-o", binaryPath()}
	if info, _ := debug.ReadBuildInfo(); info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "github.com/elowend/elowen/cmd/elowen")...).CombinedOutput(); err != nil {
		return fmt.Errorf("build the daemon: %w\n%s", err, output)
	}
	return nil
})

// Binary returns the path of the real program.
func Binary(t testing.TB) string {
	t.Helper()
	require.NoError(t, build())
	return binaryPath()
}

// Main is the TestMain of a package that starts instances.
func Main(m *testing.M) {
	code := pgtest.Run(m)
	_ = os.RemoveAll(filepath.Dir(binaryPath()))
	os.Exit(code)
}
