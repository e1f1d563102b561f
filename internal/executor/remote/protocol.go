// Package remote carries the executor over the wire protocol. A [Server] runs
// where the files are, in a sandbox or on a paired computer, and a [Peer] is the
// daemon's end. Nothing is ever sent twice, except a command's output.
package remote

import (
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/plugins/sdk"
)

// protocol is a promise to computers that run another version of Elowen: fields
// and methods can be added, and nothing else can change.
const protocol = "elowen-executor 1"

// What the daemon calls.
const (
	callKeep   = "keep"   // the ids of the processes that it still follows; first on a connection
	callFile   = "file"   // fileParams, answered by an Answer
	callStart  = "start"  // startParams, answered by a started
	callWatch  = "watch"  // watchParams; streams news, and is answered when the tree is gone
	callKill   = "kill"   // a process's id
	callRemove = "remove" // a Removal, answered by a Refusal or null
	// callPipe takes pipeParams, streams output and is answered by a Refusal that says
	// how the program ended. The first output is empty. The tree ends with the call.
	callPipe = "pipe"
	callFeed = "feed" // feedParams
	// noteForget says that all of a process's news has arrived.
	noteForget = "forget"
)

// maxFrame holds a file of [MaxFileBytes] in Base64.
const maxFrame = 96 << 20

// MaxFileBytes is the most that one operation reads or writes.
const MaxFileBytes = 64 << 20

var (
	// ErrOffline means that the target is out of reach, and nothing there was changed.
	ErrOffline = fault.New(fault.Unavailable, "LOCAL_TARGET_OFFLINE", "LOCAL_TARGET_OFFLINE: the execution target is not connected")
	// ErrNoSandbox refuses work that cannot be isolated. It never runs on the host.
	ErrNoSandbox = fault.New(fault.Unavailable, "no_sandbox", "no sandbox can start")
	// ErrLost means that the link dropped after something that changes the target was sent.
	ErrLost = fault.New(fault.Unavailable, "LOCAL_EXECUTION_LOST", "LOCAL_EXECUTION_LOST: the outcome is unknown, so check before repeating")
)

// Scope is what the daemon asks for. The server decides what it gets.
type Scope struct {
	WorkDir string `json:"workDir"`
	Root    string `json:"root"`
	// Outputs is the directory of the conversation's stored outputs: its name on a
	// computer, and its path in a sandbox.
	Outputs    string `json:"outputs"`
	SearchPath string `json:"searchPath,omitempty"`
	ReadOnly   bool   `json:"readOnly,omitempty"`
}

type fileParams struct {
	Scope     Scope     `json:"scope"`
	Operation Operation `json:"operation"`
}

type startParams struct {
	Scope   Scope       `json:"scope"`
	ID      string      `json:"id"`
	Command sdk.Command `json:"command"`
}

type started struct {
	PID     int      `json:"pid"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

type watchParams struct {
	ID string `json:"id"`
	// Release lets the shell begin. Only the first watch has it.
	Release bool `json:"release,omitempty"`
	// Offset counts the bytes of output that have arrived.
	Offset int64 `json:"offset,omitempty"`
}

type pipeParams struct {
	Scope   Scope       `json:"scope"`
	ID      string      `json:"id"`
	Program sdk.Program `json:"program"`
}

type feedParams struct {
	ID    string `json:"id"`
	Input []byte `json:"input"`
}

// news is a piece of output or, after all that the shell printed, its status.
type news struct {
	Offset int64           `json:"offset,omitempty"`
	Output []byte          `json:"output,omitempty"`
	Exit   *sdk.ExitStatus `json:"exit,omitempty"`
}
