package instance

import (
	"log"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/sandbox"
)

const sandboxArgument = "sandbox"

// Any test program that has this package can be the inside of a sandbox.
func init() {
	if len(os.Args) > 1 && os.Args[1] == sandboxArgument {
		if err := sandbox.Serve(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		syscall.Exit(0) // without the race detector's pause
	}
}

// SandboxCommand runs the test's own program, which spares a daemon in the
// test's process the build of the real one.
func SandboxCommand(t testing.TB) []string {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	return []string{self, sandboxArgument}
}
