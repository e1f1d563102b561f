//go:build unix

package tui_test

import (
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/onscreen"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) { instance.Main(m) }

// Keys as a terminal sends them. esc has the form that cannot begin another key.
const (
	enter    = "\r"
	tab      = "\t"
	shiftTab = "\x1b[Z"
	up       = "\x1b[A"
	down     = "\x1b[B"
	pageDown = "\x1b[6~"
	esc      = "\x1b[27u"
	ctrlB    = "\x02"
	ctrlC    = "\x03"
	ctrlD    = "\x04"
	ctrlJ    = "\n"
	ctrlO    = "\x0f"
)

// The composer's placeholders tell whether there is work.
const (
	idle = "Ask anything"
	busy = "Type to steer"
)

// patience ends a wait for a screen that will not come.
const patience = 2 * time.Minute

type object = map[string]any

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func bash(command string) scripted.Response { return scripted.Call("Bash", object{"command": command}) }

// terminal is the real binary on a pseudo-terminal, read by an emulator.
type terminal struct {
	*instance.Instance
	screen *onscreen.Terminal
	t      *testing.T
	cmd    *exec.Cmd
}

func daemon(t *testing.T, script scripted.Script) (*instance.Instance, *scripted.Server) {
	t.Helper()
	t.Parallel()
	i := instance.New(t).Start()
	i.Set(object{"retry": object{"baseDelayMs": 1}})
	return i, i.UseModel(provider.API("anthropic"), script)
}

// chat starts a daemon, and a chat in its workspace.
func chat(t *testing.T, script scripted.Script, args ...string) (*terminal, *instance.Conversation, *scripted.Server) {
	t.Helper()
	i, model := daemon(t, script)
	term := open(t, i, args...)
	return term, term.conversation(), model
}

func open(t *testing.T, i *instance.Instance, args ...string) *terminal {
	t.Helper()
	cmd := i.Command(args...)
	cmd.Dir, cmd.Env = i.Home.Workspace(), slices.Concat(cmd.Env, []string{"NO_COLOR="}, i.Env)
	screen, err := onscreen.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		screen.Close()
		assert.NotContains(t, screen.Raw(), "DATA RACE")
	})
	term := &terminal{Instance: i, screen: screen, t: t, cmd: cmd}
	term.await("/help for commands", "context")
	return term
}

// conversation is the latest one, as another client sees it.
func (term *terminal) conversation() *instance.Conversation {
	term.t.Helper()
	const firstAccount = 1
	all, err := term.OpenStore().Conversations.OfAccount(term.Context, firstAccount) // a list leaves out an empty one
	require.NoError(term.t, err)
	all = slices.DeleteFunc(all, func(c conversations.Conversation) bool { return c.ParentID() != "" })
	require.NotEmpty(term.t, all)
	latest := slices.MaxFunc(all, func(a, b conversations.Conversation) int { return a.ActiveAt.Compare(b.ActiveAt) })
	return &instance.Conversation{Session: term.Session, ID: latest.ID, Dir: latest.WorkDir}
}

func (term *terminal) press(keys ...string) {
	term.t.Helper()
	_, err := io.WriteString(term.screen, strings.Join(keys, ""))
	require.NoError(term.t, err)
}

// await returns the text once it holds each of wanted, and none that begins with "not ".
func (term *terminal) await(wanted ...string) string {
	term.t.Helper()
	giveUp := time.After(patience)
	for {
		text, changed := term.screen.Text()
		matches := true
		for _, want := range wanted {
			want, absent := strings.CutPrefix(want, "not ")
			matches = matches && strings.Contains(text, want) != absent
		}
		if matches {
			return text
		}
		select {
		case <-changed:
		case <-term.screen.Ended:
			if latest, _ := term.screen.Text(); latest == text {
				require.FailNow(term.t, "the chat ended", "without %q:\n%s", wanted, text)
			}
		case <-giveUp:
			require.FailNow(term.t, "the screen is not as wanted", "%q:\n%s", wanted, text)
		}
	}
}

// leave ends the chat, and returns all that stays in the terminal.
func (term *terminal) leave() string {
	term.t.Helper()
	term.press(ctrlD)
	return term.exit(0)
}

func (term *terminal) exit(code int) string {
	term.t.Helper()
	<-term.screen.Ended
	text, _ := term.screen.Text()
	require.Equal(term.t, code, term.cmd.ProcessState.ExitCode(), text)
	assert.False(term.t, term.screen.CursorHidden())
	assert.NotContains(term.t, term.screen.Raw(), "\x1b[?1049h", "the alternate screen")
	assert.NotContains(term.t, text, "────────────────────────────────────────", "a stale part of the live region")
	return text
}

func assertOnce(t *testing.T, text string, parts ...string) {
	t.Helper()
	from := 0
	for _, part := range parts {
		require.Equal(t, 1, strings.Count(text, part), "%q in:\n%s", part, text)
		require.GreaterOrEqual(t, strings.Index(text, part), from, "%q is out of order in:\n%s", part, text)
		from = strings.Index(text, part)
	}
}

func textsOf(messages []contract.Message, role string) (texts []string) {
	for _, m := range messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}
