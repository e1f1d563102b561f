//go:build linux

package sandbox_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// clause is one call, and a pattern for its result. What a pattern's group
// captures stands for $1 in later calls.
type clause struct{ tool, arguments, want string }

// theContract holds on every execution target.
var theContract = []clause{
	{"Write", `{"file_path":"src/a.txt","content":"one\r\ntwo\r\n"}`, `a\.txt`},
	{"Edit", `{"file_path":"src/a.txt","old_string":"one\ntwo","new_string":"one\n2"}`, `a\.txt`},
	{"Read", `{"file_path":"src/a.txt"}`, `1\tone\s+2\t2`},
	{"Bash", `{"command":"[ \"$(cat src/a.txt)\" = $'one\\r\\n2\\r' ] && echo same bytes"}`, `^same bytes`},
	{"Bash", `{"command":"echo three >> src/a.txt; echo a.log > .gitignore; echo three > a.log; ln -s /usr/bin out; mkdir .git"}`, `No output`},
	{"Write", `{"file_path":"src/a.txt","content":"stale"}`, `changed`},
	{"Glob", `{"pattern":"**/*.txt"}`, `^src/a\.txt\s*$`},
	{"Grep", `{"pattern":"thr+ee","output_mode":"content"}`, `^src/a\.txt:3:three\s*$`},
	{"ListDir", `{"path":"src"}`, `a\.txt`},
	{"Read", `{"file_path":"absent"}`, `no such file|does not exist`},
	{"Read", `{"file_path":"out/cat"}`, `outside the directories`},
	{"Write", `{"file_path":"../escaped","content":"x"}`, `outside the directories`},

	{"Bash", `{"command":"cd src; cat; echo out; echo err >&2; exit 3"}`, `exited with code 3.*\nout\nerr\n`},
	{"Bash", `{"command":"echo $PWD; cd .."}`, `/src\s*$`},
	{"Bash", `{"command":"echo \"[$ELOWEN_HOME$ELOWEN_DATABASE_URL$ELOWEN_TOKEN]\""}`, `^\[\]`},
	{"Bash", `{"command":"seq 100000"}`, `has 588895 bytes and is stored in (\S+)`},
	{"Read", `{"file_path":"$1","offset":99999,"limit":1}`, `99999\t99999`},
	{"Grep", `{"pattern":"^77777$","path":"$1","output_mode":"content"}`, `77777`},
	{"Bash", `{"command":"tail -n 1 $1"}`, `^100000\s*$`},
	{"Write", `{"file_path":"$1","content":"x"}`, `protected|read it|Read`},

	{"Bash", `{"command":"echo $BASHPID > pid; exec sleep 600","run_in_background":true}`, `as job (\w+)`},
	{"ListProcesses", `{}`, `sleep 600`},
	{"Bash", `{"command":"until [ -s pid ]; do sleep 0.01; done; kill -0 $(cat pid) && echo alive"}`, `^alive`},
	{"KillProcess", `{"id":"$1"}`, `killed`},
	{"Bash", `{"command":"kill -0 $(cat pid) 2>/dev/null || echo gone"}`, `^gone`},
}

func TestTheFileAndShellToolsKeepOneContractOnEveryTarget(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	i.Env = []string{"ELOWEN_RUNNERS=1"}
	s := newSite(i.Start())

	// Each returns a conversation, and where this machine has its files.
	managed := func(name string) (*instance.Conversation, string, string) {
		_, as := s.member(name)
		id := projectOf(as, "managed").ID
		return converse(as, id), s.Home.ProjectFiles(id), id
	}
	targets := map[string]func(name string) (*instance.Conversation, string){
		"host": func(name string) (*instance.Conversation, string) {
			c := converse(s.Session, s.hostProject(name, t.TempDir()))
			return c, c.Dir
		},
		"confined-host": func(name string) (*instance.Conversation, string) {
			id := s.hostProject(name+"-dir", t.TempDir())
			_, as := s.member(name, id)
			c := converse(as, id)
			return c, c.Dir
		},
		"bubblewrap": func(name string) (*instance.Conversation, string) {
			c, files, _ := managed(name)
			return c, files
		},
		"podman": func(name string) (*instance.Conversation, string) {
			c, files, id := managed(name)
			s.inPodman(id)
			return c, files
		},
		"local": func(name string) (*instance.Conversation, string) {
			laptop := s.Pair(s.Session, name)
			return converse(s.Session, laptop.ID), laptop.Dir
		},
	}
	for kind, open := range targets {
		for _, from := range []string{"daemon", "runner"} {
			c, files := open(kind + "-" + from)
			t.Run(kind+" from the "+from, func(t *testing.T) {
				var inRunner atomic.Bool
				task := s.cast(func(r scripted.Request) scripted.Response {
					if r.Replies() == 0 {
						inRunner.Store(s.aRunnerIsBusy())
					}
					return playContract(r)
				})
				worker := c
				if from == "runner" {
					task = s.cast(scripted.Steps(scripted.Call("Delegate", args{"task": task, "background": false}), scripted.Text("done")))
				}
				c.Send(task)
				if c.Settle(); from == "runner" {
					worker = c.Child(0)
				}
				assert.Equal(t, from == "runner", inRunner.Load())
				got := results(worker.Messages())
				require.Len(t, got, len(theContract))
				for n, clause := range theContract {
					assert.Regexp(t, clause.want, got[n], "%s %s", clause.tool, clause.arguments)
				}
				content, err := os.ReadFile(filepath.Join(files, "src", "a.txt"))
				require.NoError(t, err)
				assert.Equal(t, "one\r\n2\r\nthree\n", string(content))
			})
		}
	}
}

func playContract(r scripted.Request) scripted.Response {
	var captured string
	var done int
	for _, m := range r.Messages {
		for _, result := range m.Results {
			if groups := regexp.MustCompile(theContract[done].want).FindStringSubmatch(result.Text); len(groups) > 1 {
				captured = groups[1]
			}
			done++
		}
	}
	if done == len(theContract) {
		return scripted.Text("done")
	}
	return scripted.RawCall(theContract[done].tool, strings.ReplaceAll(theContract[done].arguments, "$1", captured))
}

func (s *site) aRunnerIsBusy() bool {
	return slices.ContainsFunc(s.Runners(), func(r contract.Runner) bool { return len(r.Children) > 0 })
}
