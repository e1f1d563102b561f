package instance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// readyLine is in what a daemon prints once it serves.
const readyLine = " is listening on "

// Log collects a daemon's output.
type Log struct {
	mu      sync.Mutex
	text    bytes.Buffer
	changed chan struct{}
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Await returns once the output holds text.
func (l *Log) Await(ctx context.Context, text string) error {
	for {
		l.mu.Lock()
		if l.changed == nil {
			l.changed = make(chan struct{})
		}
		found, changed := bytes.Contains(l.text.Bytes(), []byte(text)), l.changed
		l.mu.Unlock()
		if found {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("the daemon did not print %q (%w), only:\n%s", text, context.Cause(ctx), l)
		}
	}
}

// Process is the real binary, serving.
type Process struct {
	*os.Process
	Log    *Log
	exited chan struct{}
	err    error
}

// Launch runs `elowen serve` and returns once it serves. Its output also goes to
// echo. If it exits first, the error holds that output.
func Launch(ctx context.Context, binary string, env []string, echo io.Writer, args ...string) (*Process, error) {
	p := &Process{Log: new(Log), exited: make(chan struct{})}
	cmd := exec.Command(binary, append([]string{"serve"}, args...)...)
	cmd.Env, cmd.Stdout = env, io.MultiWriter(echo, p.Log)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.Process = cmd.Process
	ctx, giveUp := context.WithCancelCause(ctx)
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
		giveUp(fmt.Errorf("it ended with %s", cmd.ProcessState))
	}()
	if err := p.Log.Await(ctx, readyLine); err != nil {
		_ = p.End(os.Kill)
		return nil, err
	}
	return p, nil
}

// End sends a signal, and returns how the process exited.
func (p *Process) End(signal os.Signal) error {
	_ = p.Signal(signal) // it may have exited already
	return p.Wait()
}

// Wait returns how the process exited.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// CleanEnv is this process's environment without what would send a daemon to a
// real instance or a real provider.
func CleanEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasSuffix(name, "_API_KEY") || (strings.HasPrefix(name, "ELOWEN_") && name != "ELOWEN_POSTGRES_BIN")
	})
}
