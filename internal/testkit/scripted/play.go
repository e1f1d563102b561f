package scripted

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/elowend/elowen/internal/journal"
)

// tokens is the usage that a reply reports.
type tokens = journal.Usage

// streamer writes one reply in a vendor's events.
type streamer interface {
	reasoning(text string)
	text(piece string)
	call(index int, call ToolCall)
	finish(length bool)
	fail(f Refusal)
}

// events gathers server-sent events until they are flushed.
type events struct {
	w       http.ResponseWriter
	pending bytes.Buffer
	flushed bool
}

func (e *events) data(event object) { fmt.Fprintf(&e.pending, "data: %s\n\n", marshal(event)) }

// named sends an event that has its name in both places.
func (e *events) named(name string, event object) {
	event["type"] = name
	fmt.Fprintf(&e.pending, "event: %s\n", name)
	e.data(event)
}

// flush ignores errors: a client that left also ends the request's context.
func (e *events) flush() {
	e.flushed = true
	_, _ = e.pending.WriteTo(e.w)
	_ = http.NewResponseController(e.w).Flush()
}

func (s *Server) play(ctx context.Context, w http.ResponseWriter, v vendor, request Request, response Response) {
	w.Header().Set("Content-Type", "text/event-stream")
	out := &events{w: w}
	stream := v.stream(out, request, usageOf(request, response))
	if response.Reasoning != "" {
		stream.reasoning(response.Reasoning)
	}
	if response.Text != "" {
		stream.text(response.Text)
	}
	if response.Hold != nil {
		pause(ctx, s.closed, out, response.Hold)
	}
	for _, piece := range response.More {
		if response.Pace > 0 {
			pause(ctx, s.closed, out, time.After(response.Pace))
		}
		stream.text(piece)
	}
	for i, call := range s.withIDs(request, response) {
		stream.call(i, call)
	}
	switch {
	case response.Cut:
		out.flush()
		panic(http.ErrAbortHandler)
	case response.Status != 0:
		stream.fail(Refusal{Status: response.Status, Message: response.Message})
	default:
		stream.finish(response.Length)
	}
	if s.rawOnly && !out.flushed {
		// Then no closing chunk follows the flush, and the hook's time is exact.
		w.Header().Set("Content-Length", strconv.Itoa(out.pending.Len()))
	}
	out.flush()
	if s.flushed != nil {
		s.flushed(request)
	}
}

// pause flushes and waits. It drops the connection if the client or the server ends first.
func pause[T any](client, server context.Context, out *events, until <-chan T) {
	out.flush()
	select {
	case <-until:
		return
	case <-client.Done():
	case <-server.Done():
	}
	panic(http.ErrAbortHandler)
}

// withIDs derives call ids from the request, so that repeating it repeats them.
func (s *Server) withIDs(request Request, response Response) []ToolCall {
	serial := s.served.Add(1)
	if !s.rawOnly {
		serial = int64(crc32.ChecksumIEEE(request.Body))
	}
	suffix := ""
	if response.Reasoning != "" {
		suffix = reasonedSuffix(request)
	}
	calls := slices.Clone(response.Calls)
	for i := range calls {
		if calls[i].ID == "" {
			calls[i].ID = fmt.Sprintf("call_%08x_%d%s", serial, i, suffix)
		}
	}
	return calls
}

func usageOf(request Request, response Response) tokens {
	if response.Usage != nil {
		return *response.Usage
	}
	size := len(response.Reasoning) + len(response.Text)
	for _, piece := range response.More {
		size += len(piece)
	}
	for _, call := range response.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return tokens{Input: int64(request.Tokens()), Output: int64(size/4 + 1), Reasoning: int64(len(response.Reasoning) / 4)}
}

// halves splits text between two characters, so that clients must join pieces.
func halves(text string) [2]string {
	runes := []rune(text)
	return [2]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
