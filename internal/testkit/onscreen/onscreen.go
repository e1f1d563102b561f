// Package onscreen runs a program on a pseudo-terminal, and reads what a person
// would see there through a terminal emulator.
package onscreen

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is 80 columns by 24 rows at first. What is written to it is typed.
type Terminal struct {
	// Ended is closed once the program has exited and all of its output is read.
	Ended chan struct{}

	cmd     *exec.Cmd
	pty     *os.File
	copying sync.WaitGroup

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
	changed  chan struct{}
}

// Start runs cmd. The caller must close the terminal.
func Start(cmd *exec.Cmd) (*Terminal, error) {
	const columns, rows = 80, 24
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	t := &Terminal{Ended: make(chan struct{}), cmd: cmd, pty: file, emulator: vt.NewEmulator(columns, rows), changed: make(chan struct{})}
	t.copying.Go(func() {
		defer close(t.Ended)
		_, _ = io.Copy(display{t}, file) // it ends with an error when the program does
		_ = cmd.Wait()                   // the exit code says it
	})
	t.copying.Go(func() {
		_, _ = io.Copy(file, t.emulator)
		_, _ = io.Copy(io.Discard, t.emulator) // a reply that nobody takes would block the emulator
	})
	return t, nil
}

type display struct{ t *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.t.mu.Lock()
	defer d.t.mu.Unlock()
	d.t.raw.Write(p)
	close(d.t.changed)
	d.t.changed = make(chan struct{})
	return d.t.emulator.Write(p)
}

func (t *Terminal) Write(keys []byte) (int, error) { return t.pty.Write(keys) }

// Resize changes the size, and tells the program.
func (t *Terminal) Resize(columns, rows uint16) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(int(columns), int(rows))
	return pty.Setsize(t.pty, &pty.Winsize{Cols: columns, Rows: rows})
}

// Text returns the scrollback and the screen, and a signal of the next change.
func (t *Terminal) Text() (string, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for _, line := range t.emulator.Scrollback().Lines() {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	for line := range strings.Lines(t.emulator.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String(), t.changed
}

// Raw returns every byte that the program has written.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

// CursorHidden reports whether the program has hidden the cursor.
func (t *Terminal) CursorHidden() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.CursorHidden()
}

// Close kills the program, if it still runs.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	<-t.Ended
	if replies, ok := t.emulator.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
	t.copying.Wait()
	_ = t.pty.Close()
}
