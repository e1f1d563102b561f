package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/elowend/elowen/internal/termtext"
)

// console is the terminal at which a person can be asked.
type console struct {
	*screen
	in    *os.File
	lines chan string
}

// openConsole returns nil without a terminal. When stdin is piped, a person who
// reads stderr can still be asked.
func (a *app) openConsole() *console {
	in := asTerminal(a.Stdin)
	if in == nil && a.log.terminal && isPiped(a.Stdin) {
		in, _ = os.Open("/dev/tty") // nil without one; it stays open until the exit
	}
	switch {
	case in == nil:
		return nil
	case a.log.terminal:
		return &console{screen: a.log, in: in}
	}
	return &console{screen: newScreen(in, a.Getenv), in: in}
}

// isPiped reports whether a stream is one that somebody meant as input. A socket
// or a device that was merely inherited may never end.
func isPiped(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return stream != nil
	}
	info, err := file.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeNamedPipe != 0)
}

// readLine fails with [io.EOF] when the person has ended the input.
func (c *console) readLine(ctx context.Context, prompt string) (string, error) {
	if c.lines == nil {
		c.lines = make(chan string, 64)
		go c.scan() // a read of a terminal cannot be cancelled, so it ends with the process
	}
	c.text(prompt)
	select {
	case line, open := <-c.lines:
		if !open {
			c.endLine()
			return "", io.EOF
		}
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		c.endLine()
		return "", ctx.Err()
	}
}

func (c *console) scan() {
	defer close(c.lines)
	for scanner := bufio.NewScanner(c.in); scanner.Scan(); {
		c.lines <- scanner.Text()
	}
}

// discardTyped drops what was typed for an earlier question.
func (c *console) discardTyped() {
	for len(c.lines) > 0 {
		<-c.lines
	}
}

// readSecret reads a key, which has no spaces around it.
func (c *console) readSecret(ctx context.Context, prompt string) (string, error) {
	secret, err := c.readHidden(ctx, prompt)
	return strings.TrimSpace(secret), err
}

// readHidden reads a line without showing it. The echo is off before the prompt
// appears, so not even a quick paste shows.
func (c *console) readHidden(ctx context.Context, prompt string) (string, error) {
	fd := int(c.in.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", fmt.Errorf("read from the terminal: %w", err)
	}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.in, c.w}, "")
	secret, err := interruptibly(ctx, func() (string, error) { return editor.ReadPassword(termtext.Harmless(prompt)) })
	_ = term.Restore(fd, before) // it fails only if the terminal is gone
	if errors.Is(err, io.EOF) {  // how the editor reports Ctrl+C and Ctrl+D
		c.linef("")
		return "", errInterrupted
	}
	return secret, err
}

// interruptibly abandons a blocked read when ctx ends. The process is about to
// exit then.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var data, none T
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
