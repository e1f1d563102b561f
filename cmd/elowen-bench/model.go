package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

const (
	wireFormat = provider.Anthropic
	// longestSilence is far beyond any pause of a daemon that works.
	longestSilence = 30 * time.Second

	notesFile = "notes.txt"
	// notes is the file that every step reads. Its first line shows, in a
	// request, that a read succeeded.
	notes = notesTitle + "\n" +
		"Build the binary from a clean checkout.\n" +
		"Run the tests against both servers.\n" +
		"Write down what changed for operators.\n" +
		"Tag the commit, then publish all the new packages.\n"
	notesTitle = "Release checklist"
)

// model is the scripted provider, with a script that can be replaced.
type model struct {
	*scripted.Server
	current atomic.Pointer[recording]
}

// recording is what the model has seen since it was given a script.
type recording struct {
	script   scripted.Script
	expected int
	// complete is closed once the expected requests have arrived.
	complete chan struct{}

	mu               sync.Mutex
	arrived, replied []time.Time
	sizes            []int
}

func newModel() *model {
	m := new(model)
	m.play(0, scripted.Always(scripted.Text("Done.")))
	m.Server = scripted.New(
		func(request scripted.Request) scripted.Response { return m.current.Load().script(request) },
		scripted.RawOnly(),
		scripted.WithHooks(
			func(request scripted.Request) { m.current.Load().noteArrival(time.Now(), len(request.Body)) },
			func(scripted.Request) { m.current.Load().noteReply(time.Now()) },
		),
	)
	return m
}

// play answers from script, and starts a new recording.
func (m *model) play(expected int, script scripted.Script) *recording {
	r := &recording{script: script, expected: expected, complete: make(chan struct{})}
	m.current.Store(r)
	return r
}

func (r *recording) noteArrival(at time.Time, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.arrived, r.sizes = append(r.arrived, at), append(r.sizes, size)
	if len(r.arrived) == r.expected {
		close(r.complete)
	}
}

func (r *recording) noteReply(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The hook of the recording before can run late.
	if len(r.replied) < len(r.arrived) {
		r.replied = append(r.replied, at)
	}
}

// await returns when the last of the expected requests arrived.
func (r *recording) await(ctx context.Context) (time.Time, error) {
	r.awaitEnd(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.arrived) != r.expected {
		return time.Time{}, fmt.Errorf("the model got %d requests, not %d", len(r.arrived), r.expected)
	}
	return r.arrived[r.expected-1], nil
}

// awaitEnd returns once the expected requests have arrived, or none has for a
// while, as when a turn has failed.
func (r *recording) awaitEnd(ctx context.Context) {
	for before := -1; before < r.count(); {
		before = r.count()
		select {
		case <-r.complete:
			return
		case <-ctx.Done():
			return
		case <-time.After(longestSilence):
		}
	}
}

func (r *recording) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.arrived)
}

// steps is the time from each reply of one conversation to its next request.
func (r *recording) steps() (steps samples, sizes []int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.arrived) != r.expected || len(r.replied) < r.expected-1 {
		return nil, nil, fmt.Errorf("the model got %d requests and answered %d, not %d", len(r.arrived), len(r.replied), r.expected)
	}
	for i, next := range r.arrived[1:] {
		steps = append(steps, next.Sub(r.replied[i]))
	}
	return steps, r.sizes, nil
}

// readNotes is a step's reply. It has text, so that a step writes search text too.
func readNotes() scripted.Response {
	reply := scripted.Call("Read", map[string]string{"file_path": notesFile})
	reply.Text = "I will read the notes again."
	return reply
}

// readRepeatedly ends a turn once its request holds the file so many times. A
// read that fails ends it with an error, so a failure is never what is timed.
func readRepeatedly(steps int) scripted.Script {
	read := readNotes()
	return func(request scripted.Request) scripted.Response {
		switch reads := bytes.Count(request.Body, []byte(notesTitle)); {
		case reads != bytes.Count(request.Body, []byte(read.Text)):
			return scripted.Fail(http.StatusBadRequest, "a step did not return the file")
		case reads < steps:
			return read
		}
		return scripted.Text("Done.")
	}
}
