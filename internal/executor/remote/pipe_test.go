//go:build linux || darwin

package remote_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"io/fs"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/internal/wire"
	"github.com/elowend/elowen/plugins/sdk"
)

func (m *machine) openScript(script string) sdk.Pipe {
	program := sdk.Program{Command: []string{"sh", "-c", script}, Env: map[string]string{"GREETING": "a $b"}}
	pipe, err := m.Executor(remote.Scope{}).OpenPipe(m.t.Context(), program)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { assert.NoError(m.t, pipe.Close()) })
	return pipe
}

func TestAPipeCarriesBytesAndTheEndOfItsComplaints(t *testing.T) {
	m := newMachine(t, true)
	pipe := m.openScript(`head -c 300000; seq 100000 >&2; echo "$GREETING" >&2; exit 3`)
	sent := bytes.Repeat([]byte{0, 0xff, '\n'}, 100_000)
	_, err := pipe.Write(sent)
	require.NoError(t, err)
	got, err := io.ReadAll(pipe)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(sent, got))
	<-pipe.Done()
	assert.Regexp(t, `(?s)^sh ended with code 3: .*100000\na \$b$`, pipe.Err().Error())
	assert.Less(t, len(pipe.Err().Error()), 4200)
}

func TestAPipeEndsWithItsLinkAndTellsTheCallThatUsesIt(t *testing.T) {
	m := newMachine(t, true)
	for readOnly, want := range map[bool]error{true: remote.ErrOffline, false: remote.ErrLost} {
		pipe := m.openScript(`sleep 600 & echo $!; wait`)
		pid, err := bufio.NewReader(pipe).ReadString('\n')
		require.NoError(t, err)
		later := m.Executor(remote.Scope{})
		err = later.UsePipe(t.Context(), pipe, readOnly, func() error {
			m.cut()
			return io.EOF
		})
		require.ErrorIs(t, err, want)
		require.ErrorIs(t, later.Trouble(), want)
		assert.False(t, tooltest.Alive(t, strings.TrimSpace(pid)))
		m.connect()
	}
}

func TestWhatAPipeRefuses(t *testing.T) {
	m := newMachine(t, true)
	looking := m.Executor(remote.Scope{ReadOnly: true})
	for want, program := range map[error]sdk.Program{
		sdk.ErrReadOnly:     {Command: []string{"cat"}},
		fs.ErrNotExist:      {Command: []string{"no-such-program"}, ReadOnly: true},
		sdk.ErrOutsideRoots: {Command: []string{"cat"}, Dir: t.TempDir(), ReadOnly: true},
	} {
		_, err := looking.OpenPipe(t.Context(), program)
		require.ErrorIs(t, err, want)
	}
	pipe, talk := m.openScript("cat"), func() error { return nil }
	require.ErrorIs(t, looking.UsePipe(t.Context(), pipe, false, talk), sdk.ErrReadOnly)
	require.NoError(t, looking.UsePipe(t.Context(), pipe, true, talk))
}

func TestAComputerWithoutPipesIsToldToUpdate(t *testing.T) {
	m := newMachine(t, true)
	m.cut()
	near, far := net.Pipe()
	m.serving.Go(func() {
		keep := wire.Handle(func(context.Context, any) (any, error) { return nil, nil })
		old, err := wire.Open(t.Context(), far, wire.Config{Protocol: "elowen-executor 1", Calls: map[string]wire.Handler{"keep": keep}})
		if assert.NoError(t, err) {
			<-old.Done()
			old.Close()
		}
	})
	_, err := m.Connect(t.Context(), near)
	require.NoError(t, err)
	_, err = m.Executor(remote.Scope{}).OpenPipe(t.Context(), sdk.Program{Command: []string{"cat"}})
	require.ErrorContains(t, err, "too old to run MCP and language servers: update it")
}
