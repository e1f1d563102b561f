package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxMessageBytes = 32 << 20
	writePatience   = time.Second
)

type object = map[string]any

// devtools speaks the Chrome DevTools Protocol over a pair of pipes: JSON messages,
// each ended by a NUL.
type devtools struct {
	commands, answers *os.File
	lastID            atomic.Int64
	// waiting holds a chan message for the id of each unanswered call.
	waiting sync.Map
	// hungUp ends, with the reason, once the process has.
	hungUp context.Context
	cancel context.CancelCauseFunc
}

// message is a command, its answer or an event.
type message struct {
	ID      int64                     `json:"id"`
	Session string                    `json:"sessionId,omitempty"`
	Method  string                    `json:"method,omitempty"`
	Params  json.RawMessage           `json:"params,omitempty"`
	Result  json.RawMessage           `json:"result,omitempty"`
	Error   *struct{ Message string } `json:"error,omitempty"`
}

// startWithDevtools gives a command the descriptors 3 and 4, which Chromium reads and writes.
func startWithDevtools(command *exec.Cmd) (*devtools, error) {
	theirCommands, commands, err1 := os.Pipe()
	answers, theirAnswers, err2 := os.Pipe()
	defer theirCommands.Close()
	defer theirAnswers.Close()
	d := &devtools{commands: commands, answers: answers}
	d.hungUp, d.cancel = context.WithCancelCause(context.Background())
	err := errors.Join(err1, err2)
	if err == nil {
		command.ExtraFiles = []*os.File{theirCommands, theirAnswers}
		err = command.Start()
	}
	if err != nil {
		d.hangUp(err)
	}
	return d, err
}

func (d *devtools) hangUp(cause error) {
	d.cancel(cause)
	_, _ = d.commands.Close(), d.answers.Close()
}

// read delivers answers and events in order, until the pipe ends.
func (d *devtools) read(onEvent func(message)) {
	scanner := bufio.NewScanner(d.answers)
	scanner.Buffer(nil, maxMessageBytes)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		var m message
		if json.Unmarshal(scanner.Bytes(), &m) != nil {
			continue
		}
		if m.Method != "" {
			onEvent(m)
		} else if caller, found := d.waiting.LoadAndDelete(m.ID); found {
			caller.(chan message) <- m
		}
	}
}

// send does not wait for the answer.
func (d *devtools) send(m message) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	_ = d.commands.SetWriteDeadline(time.Now().Add(writePatience))
	if _, err = d.commands.Write(append(encoded, 0)); err != nil { // a file's writes do not interleave
		_ = d.commands.Close() // half a message spoils the rest, and this ends the browser
	}
	return err
}

// call runs a method of a tab's session, or for "" of the browser.
func (d *devtools) call(ctx context.Context, session, method string, params object, result any) (err error) {
	m, answered := message{ID: d.lastID.Add(1), Session: session, Method: method}, make(chan message, 1)
	if params != nil {
		if m.Params, err = json.Marshal(params); err != nil {
			return err
		}
	}
	d.waiting.Store(m.ID, answered)
	defer d.waiting.Delete(m.ID)
	_ = d.send(m) // if it fails, the exit that follows says why
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-d.hungUp.Done():
		return context.Cause(d.hungUp)
	case answer := <-answered:
		if answer.Error != nil {
			return fmt.Errorf("the browser refused %s: %s", method, answer.Error.Message)
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(answer.Result, result)
	}
}
