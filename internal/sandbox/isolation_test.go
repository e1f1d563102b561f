//go:build linux

package sandbox_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/cluster"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// openDir is a directory that any user can reach and write.
func openDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "elowen-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o777))
	return dir
}

func TestCommandsReachNothingOfTheInstanceOrOfOthers(t *testing.T) {
	t.Parallel()
	// The instance's home lies in one project and holds another, the workspace.
	outer := openDir(t)
	i := instance.New(t)
	i.Home, i.DatabaseURL, i.Env = home.Dir(filepath.Join(outer, "state", "elowen")), "", []string{"GOSECRETLY=the daemon's"}
	require.NoError(t, os.MkdirAll(string(i.Home), 0o755))
	t.Cleanup(func() { assert.NoError(t, cluster.Destroy(context.Background(), i.Home.Postgres())) })
	s := newSite(i.Start())
	sockets, err := filepath.Glob(filepath.Join(s.Home.Postgres(), "*", ".s.PGSQL.*[0-9]"))
	require.NoError(t, err)
	require.Len(t, sockets, 1)

	nested := filepath.Join(outer, "clients", "nested")
	write(t, filepath.Join(nested, "secret"), "x")
	s.hostProject("nested", nested)
	_, bob := s.member("bob")
	bobs := converse(bob, "")
	s.run(bobs, "touch secret; seq 100000")
	secrets := []string{
		s.Home.VaultKeyFile(), s.Home.ClientFile(), sockets[0], filepath.Join(nested, "secret"),
		filepath.Join(s.Home.ProjectFiles(projectOf(bob, "managed").ID), "secret"), s.Outputs(bobs), "/etc/shadow",
	}
	daemon, err := url.Parse(s.Client.URL)
	require.NoError(t, err)
	connect := "exec 3<>/dev/tcp/127.0.0.1/" + daemon.Port()
	admin := converse(s.Session, "")
	require.Equal(t, "all there", s.run(admin, "ls "+strings.Join(secrets, " ")+" >/dev/null && "+connect+" && echo all there"))

	workspace, around := projectOf(s.Session, "host").ID, s.hostProject("around", outer)
	_, ada := s.member("ada", workspace, around)
	_, eve := s.member("eve")
	s.inPodman(projectOf(eve, "managed").ID)
	for name, c := range map[string]*instance.Conversation{
		"workspace": converse(ada, workspace), "around": converse(ada, around),
		"managed": converse(ada, projectOf(ada, "managed").ID), "podman": converse(eve, ""),
	} {
		t.Log("in", name)
		for _, path := range secrets {
			s.cannot(c, "ls "+path)
		}
		assert.NotContains(t, s.call(c, scripted.Call("Read", args{"file_path": s.Home.ClientFile()})), "token")
		s.cannot(c, connect)
		s.assertConfined(c)
	}

	inOuter := converse(ada, around)
	for _, command := range []string{"mv state moved", "mv state/elowen moved", "mv clients moved", "touch clients/nested/planted"} {
		s.cannot(inOuter, command)
	}
	assert.FileExists(t, s.Home.VaultKeyFile())

	later := filepath.Join(outer, "later")
	write(t, filepath.Join(later, "secret"), "x")
	assert.Equal(t, "x", s.run(inOuter, "cat later/secret"))
	s.hostProject("later", later)
	assert.Zero(t, s.sandbox(around).Running, "nothing that saw the new project goes on")
	s.cannot(inOuter, "cat later/secret")
}

// assertConfined checks what holds inside every sandbox.
func (s *site) assertConfined(c *instance.Conversation) {
	s.T.Helper()
	for _, kind := range []string{"pid", "user", "mnt", "net", "ipc"} {
		ours, err := os.Readlink("/proc/self/ns/" + kind)
		require.NoError(s.T, err)
		theirs := s.run(c, "readlink /proc/self/ns/"+kind)
		assert.True(s.T, strings.HasPrefix(theirs, kind+":[") && theirs != ours, theirs)
	}
	assert.Regexp(s.T, `CapEff:\s+0+\nCapBnd:\s+0+\nNoNewPrivs:\s+1`, s.run(c, "grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status"))
	assert.Equal(s.T, "[]", s.run(c, `echo "[$GOSECRETLY]"`))
	for _, command := range []string{"touch /usr/planted", "touch /planted", "readlink /proc/1/fd/1", "cat /proc/1/environ"} {
		s.cannot(c, command)
	}
	s.run(c, "touch /tmp/mark; for signal in TERM INT QUIT SEGV ABRT STOP KILL; do kill -$signal 1; done")
	assert.Equal(s.T, "/tmp/mark", s.run(c, "ls /tmp/mark"), "the same sandbox goes on")
	assert.Equal(s.T, "reaped", s.run(c, "orphan=$(sleep 0 & echo $!); while [ -e /proc/$orphan ]; do sleep 0.01; done; echo reaped"))
}

func TestSandboxesWorkForADaemonOfAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	dir, i := openDir(t), instance.New(t)
	i.Home = home.Dir(filepath.Join(dir, "home"))
	program := instance.Binary(t)
	if os.Geteuid() == 0 {
		i.DatabaseURL, i.Env = "", []string{"HOME=" + dir} // the tests' own server is out of that user's reach
		write(t, filepath.Join(dir, "as-nobody"), "#!/bin/sh\nexec setpriv --reuid 65534 --regid 65534 --clear-groups "+program+` "$@"`)
		program = filepath.Join(dir, "as-nobody")
	}
	process, err := instance.Launch(i.Context, program, i.Environ(), i.Log)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, process.End(syscall.SIGTERM)) })
	var file home.Client
	require.NoError(t, home.ReadJSON(i.Home.ClientFile(), &file))
	i.Client = &client.Client{URL: file.URL, Token: file.Token}
	s := newSite(i)

	workspace := projectOf(s.Session, "host").ID
	_, ada := s.member("ada", workspace)
	managed := projectOf(ada, "managed").ID
	for _, id := range []string{workspace, managed} {
		c := converse(ada, id)
		s.assertConfined(c)
		s.cannot(c, "ls "+s.Home.VaultKeyFile())
	}

	c := converse(ada, managed)
	s.run(c, "mkdir -p ~/cache/module; echo kept > ~/cache/module/file; chmod -R a-w ~/cache")
	snapshots := "/projects/" + managed + "/snapshots"
	var taken contract.ProjectSnapshot
	ada.Call(http.MethodPost, snapshots, args{}, &taken)
	ada.Call(http.MethodPost, snapshots+"/"+taken.ID+"/restore", nil, nil)
	ada.Call(http.MethodDelete, snapshots+"/"+taken.ID, nil, nil)
	assert.Equal(t, "kept", s.run(c, "cat ~/cache/module/file; chmod -R u+w ~/cache"), "read-only directories are no obstacle")

	s.configure(managed, contract.SandboxChange{Limits: contract.SandboxLimits{Processes: 64}})
	assert.Contains(t, s.run(c, `sh -c 'for n in $(seq 100); do sleep 2 & done'`), "fork")
}

func TestAReadOnlyTurnGetsASandboxOfItsOwn(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	_, ada := s.member("ada")
	c := converse(ada, "")
	s.run(c, "touch file")
	task := s.cast(scripted.Steps(bash("ls"), scripted.Text("done")))
	c.Send(s.cast(scripted.Steps(scripted.Call("Delegate", args{"read_only": true, "background": false, "task": task}), scripted.Text("done"))))
	c.Settle()
	assert.Equal(t, []string{"file\n"}, results(c.Child(0).Messages()))
	assert.Equal(t, 2, s.sandbox(projectOf(ada, "managed").ID).Running)
}

func TestAnAccountReadsItsUploadsAndChangesNone(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	_, ada := s.member("ada")
	c := converse(ada, "")
	s.run(c, "true") // the sandbox is older than the upload
	request, err := http.NewRequestWithContext(s.Context, http.MethodPost, s.Client.URL+contract.Prefix+c.Path("/attachments?name=notes.txt"), strings.NewReader("my notes"))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+ada.Client.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	_, _ = io.Copy(io.Discard, response.Body)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, "my notes", s.run(c, fmt.Sprintf("cat %s/uploads/*", s.Outputs(c))))
	s.cannot(c, "touch "+s.Outputs(c)+"/planted")
}

func TestAnAdministratorApprovesEvenInspectionWhereOthersWrite(t *testing.T) {
	t.Parallel()
	s := inProcess(t)
	outer := t.TempDir()
	above, shared, apart := s.hostProject("above", outer), s.hostProject("shared", outer+"/shared"), s.hostProject("apart", outer+"/shared2")
	look := func(as *instance.Session, projectID string) *instance.Conversation {
		c := as.Converse(contract.NewConversation{ProjectID: projectID})
		c.Send(s.cast(scripted.Steps(bash("ls"), scripted.Text("done"))))
		return c
	}
	look(s.Session, shared).Await("idle")
	_, ada := s.member("ada", shared)
	for _, id := range []string{shared, above} {
		assert.Contains(t, look(s.Session, id).Await("waiting").Waits[0].Reason, "files that others can write")
	}
	look(s.Session, apart).Await("idle")
	look(ada, shared).Await("idle")
}
