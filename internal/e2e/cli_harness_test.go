//go:build unix

package e2e

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
)

// cliShell runs commands against one instance, in one directory.
type cliShell struct {
	*instance.Instance
	dir string
}

func newCLIShell(t *testing.T) cliShell {
	t.Helper()
	t.Parallel()
	instance.Binary(t) // the build is not part of the instance's time
	return cliShell{instance.New(t), t.TempDir()}
}

func startCLIShell(t *testing.T) cliShell {
	t.Helper()
	sh := newCLIShell(t)
	sh.Start()
	return sh
}

func (sh cliShell) command(args ...string) *exec.Cmd {
	cmd := sh.Command(args...)
	cmd.Dir = sh.dir
	return cmd
}

// with is the same shell with further variables.
func (sh cliShell) with(env ...string) cliShell {
	changed := *sh.Instance
	changed.Env = append(append([]string{}, sh.Env...), env...)
	return cliShell{&changed, sh.dir}
}

func (sh cliShell) exits(code int, args ...string) instance.Outcome {
	sh.T.Helper()
	outcome := sh.Run(sh.command(args...))
	require.Equal(sh.T, code, outcome.Code, "elowen %v\n%s%s", args, outcome.Stdout, outcome.Stderr)
	return outcome
}

func (sh cliShell) ok(args ...string) string {
	sh.T.Helper()
	return sh.exits(0, args...).Stdout
}

func (sh cliShell) fails(args ...string) string {
	sh.T.Helper()
	return sh.exits(1, args...).Stderr
}

func cliItems[T any](sh cliShell, args ...string) []T {
	sh.T.Helper()
	var list contract.List[T]
	require.NoError(sh.T, json.Unmarshal([]byte(sh.ok(append(args, "--json")...)), &list))
	require.NotNil(sh.T, list.Items)
	return list.Items
}

// cliJob is a command that is running. On a terminal, out is all that it shows.
type cliJob struct {
	sh       cliShell
	cmd      *exec.Cmd
	out, err instance.Log
	keyboard *os.File
	drained  chan struct{}
}

func (sh cliShell) background(args ...string) *cliJob {
	sh.T.Helper()
	job := &cliJob{sh: sh, cmd: sh.command(args...)}
	job.cmd.Stdout, job.cmd.Stderr = &job.out, &job.err
	require.NoError(sh.T, job.cmd.Start())
	return job
}

func (sh cliShell) onTerminal(args ...string) *cliJob {
	sh.T.Helper()
	job := &cliJob{sh: sh, cmd: sh.command(args...), drained: make(chan struct{})}
	var err error
	job.keyboard, err = pty.Start(job.cmd)
	require.NoError(sh.T, err)
	go func() {
		defer close(job.drained)
		_, _ = io.Copy(&job.out, job.keyboard) // a terminal ends with an error
		_ = job.keyboard.Close()
	}()
	return job
}

func (j *cliJob) await(log *instance.Log, text string) {
	j.sh.T.Helper()
	require.NoError(j.sh.T, log.Await(j.sh.Context, text))
}

// answer types keys once a text is shown.
func (j *cliJob) answer(shown, keys string) {
	j.sh.T.Helper()
	j.await(&j.out, shown)
	_, err := j.keyboard.WriteString(keys)
	require.NoError(j.sh.T, err)
}

func (j *cliJob) exits(code int) string {
	j.sh.T.Helper()
	_ = j.cmd.Wait() // the exit code says it
	if j.drained != nil {
		<-j.drained
	}
	all := j.out.String() + j.err.String()
	require.Equal(j.sh.T, code, j.cmd.ProcessState.ExitCode(), all)
	assert.NotContains(j.sh.T, all, "DATA RACE")
	return j.out.String()
}
