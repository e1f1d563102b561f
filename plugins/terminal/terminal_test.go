//go:build linux

package terminal_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/askuser"
	"github.com/elowend/elowen/plugins/files"
	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/terminal"
)

type args = tooltest.Args

func command(script string) args { return args{"command": script} }

func idIn(t *testing.T, text string) string {
	id := regexp.MustCompile(`\bp[a-z2-7]{11}\b`).FindString(text)
	require.NotEmpty(t, id, text)
	return id
}

func TestOutputAndStatus(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	for script, want := range map[string]string{
		"echo a; echo b >&2; echo c":                  "a\nb\nc\n",
		`printf 'x\0\377\r\n'`:                        "x\x00\xff\r\n",
		"cat; read line || echo empty":                "empty\n",
		"true":                                        "[No output.]",
		"set -eux; : quiet":                           "++ : quiet\n",
		"trap 'echo bye >&2' EXIT":                    "bye\n",
		"cat <<'E'\n$a `b` \\c\nE":                    "$a `b` \\c\n",
		"exec 3>a 4>b; exec 3>&-; cat a b":            "[No output.]",
		"echo $# ok #" + strings.Repeat("x", 140_000): "0 ok\n",
	} {
		assert.Equal(t, want, h.Succeed("Bash", command(script)), "%.60s", script)
	}
	assert.Empty(t, h.ReadFile("b"))
	assert.Equal(t, "[The command exited with code 7.]\nno\n", h.Fail("Bash", command("echo no; exit 7")))
	assert.Equal(t, "[The command was ended by SIGKILL.]\n", h.Fail("Bash", command("kill -9 $$")))
	assert.Contains(t, h.Fail("Bash", command("true\nno-such-program")), "line 2: no-such-program: command not found")
	assert.Contains(t, h.Fail("Bash", command("echo 'open")), "unexpected EOF")
	assert.Empty(t, h.Store.Inbox)
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	assert.Equal(t, "command is empty", h.Fail("Bash", command(" ")))
	assert.Contains(t, h.Fail("Bash", command("a\x00b")), "NUL")
	assert.Contains(t, h.Fail("Bash", command(strings.Repeat(":", 2<<20))), "too large")
	assert.Contains(t, h.Fail("Bash", args{"command": "true", "timeout": 600_001}), "up to 600000")
	assert.Contains(t, h.Fail("Bash", args{"command": "true", "cwd": ".."}), "outside the directories")
	assert.Contains(t, h.Fail("Bash", args{"command": "true", "cwd": "absent"}), "no such file")
	assert.Contains(t, h.Fail("Bash", args{"command": "true", "backgroundMode": "service"}), "needs run_in_background")
	assert.Contains(t, h.Fail("ProcessOutput", args{"id": "p1"}), `no such process: "p1"`)
	assert.Contains(t, h.Fail("KillProcess", args{"id": "p1"}), `no such process: "p1"`)
}

func TestEnvironmentHoldsNoSecrets(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "hunter2")
	t.Setenv("ELOWEN_DATABASE_URL", "hunter2")
	h := tooltest.New(t, terminal.New())
	h.Scope.Path = "/callers/bin:/usr/bin:/bin"
	environment := h.Succeed("Bash", command("env"))
	assert.NotContains(t, environment, "hunter2")
	assert.Contains(t, environment, "PATH=/callers/bin:")
}

func TestDirectoryPersists(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	assertIn := func(dir string) {
		t.Helper()
		assert.Equal(t, sdk.Intent{Effect: sdk.EffectCommand, Command: "pwd", Path: h.Path(dir)}, h.Intent("Bash", command("pwd")))
		assert.Equal(t, h.Path(dir)+"\n", h.Succeed("Bash", command("pwd")))
	}
	h.Fail("Bash", command("mkdir -p 'a b/c/d'; cd 'a b'; exit 1"))
	assertIn("a b")
	h.Succeed("Bash", args{"command": "true", "cwd": "c"})
	assertIn("a b/c")
	h.Succeed("Bash", command("trap : EXIT; cd d; (cd ..)"))
	assertIn("a b/c/d")
	assert.Contains(t, h.Succeed("Bash", command("cd /")), "The next command starts in "+h.Path("a b/c/d"))
	assertIn("a b/c/d")

	require.NoError(t, os.Remove(h.Path("a b/c/d")))
	assert.Contains(t, h.Fail("Bash", command("touch ran")), "The command was not run")
	assert.NoFileExists(t, h.Path("ran"))
	assertIn(".")

	h.Succeed("Bash", command("cd 'a b'"))
	h.Turn.Project.ID = "another"
	assertIn(".")
}

func TestReturnsWhileAChildHoldsThePipe(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"sleep 600 & echo $!", "setsid sleep 600 & echo $!"} {
		h := tooltest.New(t, terminal.New())
		notice, pid, _ := strings.Cut(h.Succeed("Bash", command(script)), "\n")
		require.True(t, tooltest.Alive(t, pid))
		assert.Contains(t, h.Succeed("ListProcesses", args{}), "left behind by its shell")
		assert.Contains(t, h.Succeed("KillProcess", args{"id": idIn(t, notice)}), "Nothing of")
		assert.False(t, tooltest.Alive(t, pid))
	}
}

func TestReturnsWhileAChildFloodsThePipe(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	assert.Contains(t, h.Succeed("Bash", command("yes &"))[:100], "still running")
}

func TestCancellingEndsTheTreeAndKeepsTheOutput(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	ctx, cancel := context.WithCancel(t.Context())
	var pid string
	h.Progress = func(text string) { pid += text; cancel() }
	result := h.Run(ctx, "Bash", command("trap '' TERM; setsid sleep 600 & echo $!; wait"))
	assert.Equal(t, sdk.Result{Text: "[The command was stopped.]\n" + pid, IsError: true}, result)
	assert.False(t, tooltest.Alive(t, pid))
	assert.Empty(t, h.Store.Inbox)
}

func TestDeadlineMovesToTheBackground(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	h.Succeed("Bash", command("mkfifo go"))
	text := h.Succeed("Bash", args{"command": "cat go", "timeout": 1})
	require.Contains(t, text, "Moved to the background as job")
	id := args{"id": idIn(t, text), "block": true, "timeout": 1}
	assert.Contains(t, h.Succeed("ProcessOutput", id), "is still running. No new output.")

	require.NoError(t, os.WriteFile(h.Path("go"), []byte("finished\n"), 0))
	exit := <-h.Store.Inbox
	assert.False(t, exit.Quiet)
	assert.Contains(t, exit.Text, "exited with code 0.\nCommand: cat go\nOutput:\nfinished\n")
	assert.Contains(t, h.Succeed("ProcessOutput", id), "exited with code 0.]\nfinished\n")
	assert.Contains(t, h.Succeed("ProcessOutput", id), "No new output.")
}

func TestDeadlineKillsWhenUnattended(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	h.Turn.Unattended = true
	assert.Equal(t, "[The command was killed at its timeout.]\n", h.Fail("Bash", args{"command": "sleep 600", "timeout": 1}))
	assert.Equal(t, "No processes are running.", h.Succeed("ListProcesses", args{}))
}

func TestBlockingWaitsForTheExit(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	id := idIn(t, h.Succeed("Bash", args{"command": "seq 3; exit 2", "run_in_background": true}))
	assert.Equal(t, "[Process "+id+" exited with code 2.]\n1\n2\n3\n", h.Succeed("ProcessOutput", args{"id": id, "block": true}))
}

func TestSixteenProcessesAtMost(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	service := args{"command": "sleep 600", "run_in_background": true, "backgroundMode": "service"}
	var id string
	for range 16 {
		id = idIn(t, h.Succeed("Bash", service))
	}
	assert.Contains(t, h.Fail("Bash", service), "already has 16 processes")
	assert.Equal(t, 16, strings.Count(h.Succeed("ListProcesses", args{}), "(service, pid"))

	assert.Equal(t, "[Process "+id+" was killed on request.]\n", h.Succeed("KillProcess", args{"id": id}))
	assert.True(t, (<-h.Store.Inbox).Quiet)
	h.Succeed("Bash", service)
}

func TestCaptureStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, terminal.New())
	result := h.Run(t.Context(), "Bash", command("head -c 30000000 /dev/zero && touch finished"))
	notice, output, _ := strings.Cut(result.Text, "\n")
	assert.True(t, result.Partial)
	assert.Contains(t, notice, "partial")
	assert.Equal(t, 8_000_000, len(output))
	assert.FileExists(t, h.Path("finished"))
}

func TestBundledToolsStaySmall(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New(), terminal.New(), askuser.New())
	size, readOnly := 0, []string{}
	for _, spec := range h.Specs {
		size += len(spec.Name) + len(spec.Description) + len(spec.Schema)
		if spec.ReadOnly {
			readOnly = append(readOnly, spec.Name)
		}
	}
	t.Logf("%d bytes", size)
	assert.Len(t, h.Specs, 11)
	assert.Less(t, size, 10_000)
	assert.Equal(t, []string{"Read", "Glob", "Grep", "ListDir", "ProcessOutput", "ListProcesses"}, readOnly)
}
