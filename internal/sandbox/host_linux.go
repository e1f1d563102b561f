package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// runTethered runs a command that dies with the daemon. The kernel ties that to
// the thread that started it, so it keeps one to itself, which ends with it.
func runTethered(command *exec.Cmd, sharesDevices bool, started chan<- error) {
	runtime.LockOSThread()
	if unix.Gettid() == os.Getpid() { // the first thread never ends, and stands for the process in /proc
		defer runtime.UnlockOSThread()
		done := make(chan struct{})
		go func() {
			defer close(done)
			runTethered(command, sharesDevices, started)
		}()
		<-done
		return
	}
	// Root owns /dev/null and its like, and could change their mode for the whole server.
	if sharesDevices && os.Geteuid() == 0 && unix.Unshare(unix.CLONE_NEWNS) == nil {
		_ = unix.Mount("", "/dev", "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|unix.MS_NOSUID, "") // unless it is no mount
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	err := command.Start()
	if started <- err; err == nil {
		_ = command.Wait() // its pipe has told the daemon
	}
}

// ownCgroups finds the daemon's cgroup, if systemd has marked that as delegated.
func ownCgroups() cgroups {
	own, _ := os.ReadFile("/proc/self/cgroup") // unreadable, it names none
	path, unified := strings.CutPrefix(strings.TrimSpace(string(own)), "0::")
	dir := filepath.Join("/sys/fs/cgroup", path)
	// The mark is on a user's whole service manager too, but no process is in that itself.
	if _, err := unix.Getxattr(dir, "user.delegate", nil); !unified || err != nil {
		return cgroups{}
	}
	return divide(dir)
}

// inheritedLimits asks a container engine for no more than the daemon has, which
// is all that it can be sure to get.
func inheritedLimits() (flags []string) {
	const enough = 1 << 15 // Podman lowers its own limit on processes to the number of pids, which is at least this
	for name, resource := range map[string]int{"nofile": unix.RLIMIT_NOFILE, "nproc": unix.RLIMIT_NPROC} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			flags = append(flags, fmt.Sprintf("--ulimit=%s=%d", name, min(limit.Max, enough)))
		}
	}
	return flags
}

// flush makes all that was written below a directory survive a loss of power.
func flush(dir *os.File) error { return unix.Syncfs(int(dir.Fd())) }
