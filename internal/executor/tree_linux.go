package executor

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/elowend/elowen/plugins/sdk"
)

// A tree is marked with a soft limit on file locks, which Linux has not enforced
// since 2.4. Every descendant inherits it, and unlike a session, a parent or an
// environment variable it survives setsid, a double fork and "env -i". It needs
// no privilege, and the next daemon can work it out from the record.
func markOf(shell sdk.ProcessRef) uint64 {
	const pidBits = 22
	return (uint64(shell.StartTime)<<pidBits|uint64(shell.PID))&(1<<62-1) | 1<<62
}

// markText is the mark as /proc/PID/limits shows it.
func markText(shell sdk.ProcessRef) string { return strconv.FormatUint(markOf(shell), 10) }

// adopt identifies and marks a shell that has not started anything yet.
func adopt(pid int) (sdk.ProcessRef, error) {
	shell, ok := readTask(pid, bootOffset())
	if !ok {
		return sdk.ProcessRef{}, fmt.Errorf("process %d is not in /proc", pid)
	}
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		limit.Cur = markOf(shell.ref)
		// Under a low hard limit this fails, and the tree is known by descent alone.
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil)
	}
	return shell.ref, nil
}

func isMarked(pid int, shell sdk.ProcessRef) bool {
	var limit unix.Rlimit
	return unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == markOf(shell)
}

// treeIsAlive reports whether anything has outlived a shell.
func treeIsAlive(shell sdk.ProcessRef) bool {
	alive := func(pid int) bool {
		if !isMarked(pid, shell) {
			return false
		}
		_, ok := readTask(pid, 0)
		return ok
	}
	// A process that forks and exits during one look is found by the second.
	for range 2 {
		if pids, _ := listPIDs(); slices.ContainsFunc(pids, alive) {
			return true
		}
	}
	return false
}

func listPIDs() ([]int, error) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer func() { _ = proc.Close() }()
	names, err := proc.Readdirnames(-1)
	pids := make([]int, 0, len(names))
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

func listTasks() ([]task, error) {
	pids, err := listPIDs()
	offset := bootOffset()
	tasks := make([]task, 0, len(pids))
	for _, pid := range pids {
		if t, ok := readTask(pid, offset); ok {
			tasks = append(tasks, t)
		}
	}
	return tasks, err
}

// bootOffset is added to start times, which count from boot and would otherwise
// recur after the next one. Unlike the time of boot, it ignores clock changes.
func bootOffset() int64 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return int64(crc32.ChecksumIEEE(id)) << 8
}

// readTask fails for a process that has ended, even if it is not reaped yet.
func readTask(pid int, bootOffset int64) (task, bool) {
	// Positions in proc_pid_stat(5), counted from after the program's name.
	const state, parent, threads, startTime = 0, 1, 17, 19
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return task{}, false
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return task{}, false
	}
	ppid, _ := strconv.Atoi(fields[parent])
	ticks, err := strconv.ParseInt(fields[startTime], 10, 64)
	return task{ref: sdk.ProcessRef{PID: pid, StartTime: ticks + bootOffset}, parent: ppid}, err == nil
}

// pinnedPath names an open directory for a child, whatever is renamed meanwhile.
func pinnedPath(dir *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(dir.Fd())) }
