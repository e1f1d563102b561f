//go:build linux

package process_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/process"
	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// flakyStore lets a test fail writes, or look on as they happen.
type flakyStore struct {
	*tooltest.Store
	beforeSave, beforeFinish func() error
}

func (s *flakyStore) Save(ctx context.Context, r process.Record) error {
	if err := s.beforeSave(); err != nil {
		return err
	}
	return s.Store.Save(ctx, r)
}

func (s *flakyStore) Finish(ctx context.Context, r process.Record, exit *process.Exit) error {
	if err := s.beforeFinish(); err != nil {
		return err
	}
	return s.Store.Finish(ctx, r, exit)
}

type fixture struct {
	*process.Registry
	t         *testing.T
	dir       string
	store     *flakyStore
	processes sdk.Processes
	changes   chan []sdk.ProcessInfo
}

func setUp(t *testing.T) *fixture {
	works := func() error { return nil }
	f := &fixture{t: t, dir: t.TempDir(), store: &flakyStore{tooltest.NewStore(), works, works}, changes: make(chan []sdk.ProcessInfo, 100)}
	f.Registry = process.NewRegistry(process.Config{Store: f.store, Changed: func(id string) { f.changes <- f.List(id) }})
	f.processes = f.For("c1", executor.New(executor.Scope{WorkDir: f.dir, Roots: []string{f.dir}}))
	t.Cleanup(func() { f.Close(context.Background()) })
	return f
}

func (f *fixture) run(mode sdk.ProcessMode, script string) sdk.ProcessReport {
	report, err := f.processes.Run(f.t.Context(), sdk.RunRequest{Command: sdk.Command{Script: script}, Mode: mode})
	require.NoError(f.t, err)
	return report
}

func (f *fixture) records() []process.Record {
	records, err := f.store.Unfinished(f.t.Context())
	require.NoError(f.t, err)
	return records
}

// escape starts a process that leaves its session, parent, environment and pipe,
// and ignores SIGTERM. It returns once that has written its pid.
const escape = `mkfifo ready; (env -i setsid bash -c 'trap "" TERM; echo $$ >pid; echo >ready; exec sleep 600' >/dev/null 2>&1 &); read <ready; `

func (f *fixture) escapedPID() string {
	var pid []byte
	require.Eventually(f.t, func() bool {
		pid, _ = os.ReadFile(f.dir + "/pid")
		return strings.HasSuffix(string(pid), "\n")
	}, time.Minute, time.Millisecond)
	require.True(f.t, tooltest.Alive(f.t, string(pid)))
	return string(pid)
}

func TestNothingRunsBeforeItIsRecorded(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	attempts := 0
	f.store.beforeSave = func() error {
		if attempts++; attempts == 3 {
			cancel()
		}
		return errors.New("database down")
	}
	_, err := f.processes.Run(ctx, sdk.RunRequest{Command: sdk.Command{Script: "touch ran"}})
	require.ErrorContains(t, err, "not started, because it could not be recorded: database down")
	assert.NoFileExists(t, f.dir+"/ran")
	assert.Empty(t, f.List("c1"))
}

func TestAnExitOutlastsAFailingStore(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	var attempts atomic.Int32
	f.store.beforeFinish = func() error {
		if attempts.Add(1) <= 3 {
			return errors.New("database down")
		}
		return nil
	}
	job := f.run(sdk.ProcessJob, `printf 'a\0\377'; exit 3`)
	assert.Equal(t, process.Exit{
		Text: "Background job " + job.ID + " exited with code 3.\nCommand: " + job.Command + "\nOutput:\na\uFFFD\uFFFD",
	}, <-f.store.Inbox)
	assert.Empty(t, f.records())
}

func TestDetachIsRecordedAndAnnounced(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	reports := make(chan sdk.ProcessReport)
	go func() { reports <- f.run(sdk.ProcessForeground, "sleep 600") }()
	started := (<-f.changes)[0]
	assert.Equal(t, sdk.ProcessForeground, started.Mode)
	require.ErrorIs(t, f.Detach("another", started.ID), sdk.ErrNoProcess)

	require.NoError(t, f.Detach("c1", started.ID))
	assert.Nil(t, (<-reports).Exit)
	assert.Equal(t, sdk.ProcessJob, (<-f.changes)[0].Mode)
	assert.Equal(t, sdk.ProcessJob, f.records()[0].Mode)

	require.NoError(t, f.Kill(t.Context(), "c1", started.ID))
	assert.Empty(t, <-f.changes)
	assert.True(t, (<-f.store.Inbox).Quiet)
}

func TestStopEndsWholeTreesButNotServices(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	service := f.run(sdk.ProcessService, "sleep 600")
	f.run(sdk.ProcessJob, escape+"sleep 600")
	pid := f.escapedPID()

	f.StopConversation(t.Context(), "c1", false)
	assert.False(t, tooltest.Alive(t, pid))
	assert.Equal(t, []sdk.ProcessInfo{service.ProcessInfo}, f.List("c1"))
	require.Len(t, f.store.Inbox, 1)
	assert.True(t, (<-f.store.Inbox).Quiet)

	f.StopConversation(t.Context(), "c1", true)
	assert.Empty(t, f.records())
	assert.Len(t, f.store.Inbox, 1)
}

func TestWhatAShellLeavesBehindIsStillKnown(t *testing.T) {
	t.Parallel()
	for mode, exits := range map[sdk.ProcessMode]int{sdk.ProcessForeground: 0, sdk.ProcessJob: 1} {
		f := setUp(t)
		f.run(mode, escape)
		for list := <-f.changes; !list[0].Lingering; {
			list = <-f.changes
		}
		pid := f.escapedPID()
		require.Len(t, f.records(), 1)
		assert.Len(t, f.store.Inbox, exits)

		f.StopConversation(t.Context(), "c1", false)
		assert.False(t, tooltest.Alive(t, pid))
		assert.Empty(t, f.records())
		assert.Len(t, f.store.Inbox, exits)
	}
}

func TestLeftoversLeaveTheListWhenTheyEnd(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	first := f.run(sdk.ProcessForeground, "mkfifo go; cat go &")
	require.True(t, first.Lingering)
	require.NoError(t, os.WriteFile(f.dir+"/go", []byte("late"), 0))
	for len(<-f.changes) > 0 {
		continue
	}
	report, err := f.processes.Output(t.Context(), first.ID, 0)
	require.NoError(t, err)
	assert.Equal(t, "late", report.Output)
	assert.False(t, report.Lingering)
}

func TestRecoverEndsWhatADeadDaemonLeft(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		mode   sdk.ProcessMode
		script string
		exits  int
	}{
		"job":        {sdk.ProcessJob, escape + "sleep 600", 1},
		"shell gone": {sdk.ProcessForeground, escape, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t)
			f.run(test.mode, test.script)
			pid := f.escapedPID()
			// The next daemon has nothing but the records.
			store := tooltest.NewStore()
			require.NoError(t, store.Save(t.Context(), f.records()[0]))
			next := process.NewRegistry(process.Config{Store: store})
			defer next.Close(t.Context())

			require.NoError(t, next.Recover(t.Context()))
			assert.False(t, tooltest.Alive(t, pid))
			left, err := store.Unfinished(t.Context())
			require.NoError(t, err)
			assert.Empty(t, left)
			require.Len(t, store.Inbox, test.exits)
			for range test.exits {
				exit := <-store.Inbox
				assert.Contains(t, exit.Text, "interrupted by a restart")
				assert.False(t, exit.Quiet)
			}
		})
	}
}

func TestCloseReportsExits(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.run(sdk.ProcessService, "sleep 600")
	f.Close(t.Context())
	require.Len(t, f.store.Inbox, 1)
	exit := <-f.store.Inbox
	assert.Contains(t, exit.Text, "Elowen shut down")
	assert.False(t, exit.Quiet)
	_, err := f.processes.Run(t.Context(), sdk.RunRequest{Command: sdk.Command{Script: "true"}})
	assert.ErrorContains(t, err, "shutting down")
}

func TestCloseLeavesUnstoredExitsToRecovery(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.store.beforeFinish = func() error { cancel(); return errors.New("database down") }
	f.run(sdk.ProcessJob, "sleep 600")
	f.Close(ctx)
	assert.Len(t, f.records(), 1)
}
