package sandbox

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/egress"
	"github.com/elowend/elowen/internal/store/sandboxes"
)

// This only sorts addresses, and connects to none.
func TestWhichAddressesAreBarred(t *testing.T) {
	for address, want := range map[string]bool{
		"127.8.9.1": true, "::1": true, "0.0.0.0": true, "::": true, "::ffff:127.0.0.1": true, "169.254.1.1": true, "fe80::1%eth0": true, "224.0.0.1": true,
		"198.51.100.7": false, "2001:db8::7": false,
	} {
		assert.Equal(t, want, egress.Barred(netip.MustParseAddr(address)), address)
	}
	own, err := net.InterfaceAddrs()
	require.NoError(t, err)
	for _, network := range own {
		assert.True(t, egress.Barred(netip.MustParsePrefix(network.String()).Addr()), network)
	}
}

// A plain directory stands in for a delegated cgroup, which tests are not given.
func TestACgroupGetsTheLimitsThatItsParentOffers(t *testing.T) {
	dir := t.TempDir()
	read := func(path ...string) string {
		content, _ := os.ReadFile(filepath.Join(path...))
		return string(content)
	}
	require.NoError(t, cgroup(dir).set("cgroup.controllers", "cpu io memory\n"))
	require.NoError(t, cgroup(dir).set("cgroup.procs", "41\n"))
	tree := divide(dir)
	assert.Equal(t, "41", read(dir, "daemon", "cgroup.procs"))
	assert.Equal(t, []string{"processes"}, limitsBeyond(tree.controllers))

	group, err := tree.create(sandboxes.Options{MemoryMib: 256, Cpus: 0.5, Processes: 64})
	require.NoError(t, err)
	require.NoError(t, group.admit(42))
	for file, want := range map[string]string{"memory.max": "268435456", "cpu.max": "50000 100000", "pids.max": "", "cgroup.procs": "42"} {
		assert.Equal(t, want, read(string(group), file), file)
	}
}
