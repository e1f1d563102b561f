package executor

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/elowend/elowen/plugins/sdk"
)

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

func refOf(info *unix.KinfoProc) sdk.ProcessRef {
	return sdk.ProcessRef{PID: int(info.Proc.P_pid), StartTime: info.Proc.P_starttime.Nano()}
}

// adopt identifies a shell. Its session is its mark, so a process that has both
// left the session and lost its parent is not found on macOS.
func adopt(pid int) (sdk.ProcessRef, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return sdk.ProcessRef{}, err
	}
	return refOf(info), nil
}

// markText is empty, since a mark shows in no file here.
func markText(sdk.ProcessRef) string { return "" }

func isMarked(pid int, shell sdk.ProcessRef) bool {
	if session, err := unix.Getsid(pid); err != nil || session != shell.PID {
		return false
	}
	leader, err := adopt(shell.PID)
	return err != nil || leader == shell
}

// treeIsAlive reports whether anything has outlived a shell.
func treeIsAlive(shell sdk.ProcessRef) bool {
	pids, _ := treeMembers(shell, map[sdk.ProcessRef]bool{})
	return len(pids) > 0
}

func listTasks() ([]task, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	tasks := make([]task, 0, len(infos))
	for i := range infos {
		if info := &infos[i]; info.Proc.P_stat != zombie {
			tasks = append(tasks, task{ref: refOf(info), parent: int(info.Eproc.Ppid)})
		}
	}
	return tasks, err
}

// pinnedPath names an open directory for a child.
func pinnedPath(dir *os.File) string { return dir.Name() }
