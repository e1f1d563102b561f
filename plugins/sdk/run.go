package sdk

import (
	"bytes"
	"context"
	"sync"
)

// Output is what a short command printed, and how it ended.
type Output struct {
	// Text is standard output and error together. Cut says that there was more.
	Text string
	Cut  bool
	Exit ExitStatus
}

// Run runs a short command of a plugin's own, and ends its whole tree with it or
// with ctx. It is not recorded: a model's commands go through [Processes].
func Run(ctx context.Context, executor Executor, command Command, limit int) (Output, error) {
	printed := &boundedBuffer{limit: limit}
	process, err := executor.Start(ctx, command, printed)
	if err != nil {
		return Output{}, err
	}
	process.Release()
	var status ExitStatus
	select {
	case status = <-process.Exited():
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if killErr := process.Kill(); err == nil && status.Lingering {
		err = killErr
	}
	return printed.output(status), err
}

type boundedBuffer struct {
	limit int
	// What the shell left behind may still be printing.
	mu   sync.Mutex
	kept bytes.Buffer
	cut  bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := b.limit - b.kept.Len()
	b.cut = b.cut || len(p) > room
	b.kept.Write(p[:min(len(p), room)])
	return len(p), nil
}

func (b *boundedBuffer) output(status ExitStatus) Output {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Output{Text: b.kept.String(), Cut: b.cut, Exit: status}
}
