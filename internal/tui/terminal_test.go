//go:build unix

package tui_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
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
const patience = 20 * time.Second

type object = map[string]any

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func bash(command string) scripted.Response { return scripted.Call("Bash", object{"command": command}) }

// terminal is the real binary on a pseudo-terminal, read by an emulator.
type terminal struct {
	*instance.Instance
	t   *testing.T
	cmd *exec.Cmd
	pty *os.File
	// ended is closed once all of the output is read.
	ended chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
	changed  chan struct{}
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
	cmd.Dir, cmd.Env = i.Home.Workspace(), append([]string{"TERM=xterm-256color"}, without(cmd.Env, i.Env)...)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	require.NoError(t, err)
	term := &terminal{Instance: i, t: t, cmd: cmd, pty: file, emulator: vt.NewEmulator(80, 24), ended: make(chan struct{}), changed: make(chan struct{})}
	var copying sync.WaitGroup
	copying.Go(func() {
		defer close(term.ended)
		_, _ = io.Copy(term, file) // it ends with an error when the chat does
	})
	copying.Go(func() { // the emulator's replies must be read even when nobody takes them
		_, _ = io.Copy(file, term.emulator)
		_, _ = io.Copy(io.Discard, term.emulator)
	})
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		<-term.ended
		_ = term.emulator.InputPipe().(io.Closer).Close()
		copying.Wait()
		_ = file.Close()
		assert.NotContains(t, term.output(), "DATA RACE")
	})
	term.await("/help for commands", "context")
	return term
}

// without leaves out the settings of the terminal that runs the tests.
func without(env, own []string) (kept []string) {
	for _, pair := range env {
		if !strings.HasPrefix(pair, "TERM=") && !strings.HasPrefix(pair, "NO_COLOR=") {
			kept = append(kept, pair)
		}
	}
	return append(kept, own...)
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(p)
	close(term.changed)
	term.changed = make(chan struct{})
	return term.emulator.Write(p)
}

// conversation is the latest one, as another client sees it.
func (term *terminal) conversation() *instance.Conversation {
	term.t.Helper()
	var list contract.List[contract.Conversation]
	term.Call("GET", "/conversations", nil, &list)
	require.NotEmpty(term.t, list.Items)
	return &instance.Conversation{Session: term.Session, ID: list.Items[0].ID, Dir: list.Items[0].WorkDir}
}

func (term *terminal) press(keys ...string) {
	term.t.Helper()
	_, err := term.pty.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
}

func (term *terminal) resize(columns, rows uint16) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(int(columns), int(rows))
	require.NoError(term.t, pty.Setsize(term.pty, &pty.Winsize{Cols: columns, Rows: rows}))
}

// read returns the scrollback and the screen, and a signal of the next change.
func (term *terminal) read() (string, <-chan struct{}) {
	term.mu.Lock()
	defer term.mu.Unlock()
	var text strings.Builder
	for _, line := range term.emulator.Scrollback().Lines() {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	for line := range strings.Lines(term.emulator.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String(), term.changed
}

func (term *terminal) output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// await returns the text once it holds each of wanted, and none that begins with "not ".
func (term *terminal) await(wanted ...string) string {
	term.t.Helper()
	giveUp := time.After(patience)
	for {
		text, changed := term.read()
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
		case <-term.ended:
			if latest, _ := term.read(); latest == text {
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
	<-term.ended
	_ = term.cmd.Wait() // the exit code says it
	text, _ := term.read()
	require.Equal(term.t, code, term.cmd.ProcessState.ExitCode(), text)
	assert.False(term.t, term.emulator.CursorHidden())
	assert.NotContains(term.t, term.output(), "\x1b[?1049h", "the alternate screen")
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
