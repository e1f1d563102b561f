package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	// maxFrame bounds one event, and maxStream all of them together.
	maxFrame  = 64 << 20
	maxStream = 512 << 20
	// maxErrorBody bounds how much of an answer is kept to explain a failure.
	maxErrorBody = 64 << 10
	// firstBuffer holds a usual event. It grows for the streams that need more.
	firstBuffer = 2 << 10
)

// Decode reads a stream of server-sent events into a reply, calling onDelta (if
// not nil) as text arrives. With an error, the reply holds the text and usage so
// far and never a call.
func Decode(f Format, stream io.Reader, onDelta func(Delta)) (Reply, error) {
	draft := &Draft{onDelta: onDelta}
	events := eventReader{decoder: f.NewDecoder(draft)}
	if err := events.read(stream); err != nil {
		return draft.partial(), err
	}
	if draft.Finish == "" {
		return draft.partial(), events.whyUnfinished()
	}
	events.decoder.End()
	return draft.finished(), nil
}

// eventReader splits a stream into events and hands them to a decoder.
type eventReader struct {
	decoder Decoder
	// data is the event being read, and stray the lines that belong to none.
	data, stray []byte
	sawEvent    bool
	// broken is why reading ended, if not at the end of the stream. It does not
	// matter once the reply has its finish reason.
	broken error
}

func (r *eventReader) read(stream io.Reader) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(make([]byte, firstBuffer), maxFrame)
	total := 0
	for lines.Scan() {
		line := lines.Bytes()
		if total == 0 {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		if total += len(line) + 1; total > maxStream {
			return tooLarge("the reply", maxStream)
		}
		if last, err := r.line(line); last || err != nil {
			return err
		}
	}
	if r.broken = lines.Err(); errors.Is(r.broken, bufio.ErrTooLong) {
		return tooLarge("an event of the reply", maxFrame)
	}
	if !json.Valid(r.data) {
		return nil // the stream ended inside an event
	}
	_, err := r.dispatch()
	return err
}

func (r *eventReader) line(line []byte) (last bool, err error) {
	if len(line) == 0 {
		return r.dispatch()
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch string(field) {
	case "data":
		return r.addData(value)
	case "error": // llama.cpp
		return false, StreamError(value)
	case "", "event", "id", "retry":
	default:
		if len(r.stray) < maxErrorBody {
			r.stray = append(append(r.stray, line[:min(len(line), maxErrorBody)]...), '\n')
		}
	}
	return false, nil
}

func (r *eventReader) addData(value []byte) (last bool, err error) {
	// Some servers leave out the blank line between events.
	if len(r.data) > 0 && json.Valid(r.data) {
		if last, err := r.dispatch(); last || err != nil {
			return last, err
		}
	}
	if len(r.data)+len(value) > maxFrame {
		return false, tooLarge("an event of the reply", maxFrame)
	}
	r.data = append(append(r.data, value...), '\n')
	return false, nil
}

func (r *eventReader) dispatch() (last bool, err error) {
	data := bytes.TrimSpace(r.data)
	r.data = r.data[:0]
	if len(data) == 0 {
		return false, nil
	}
	r.sawEvent = true
	if string(data) == "[DONE]" {
		return true, nil
	}
	last, err = r.decoder.Event(data)
	if _, classified := errors.AsType[*Error](err); err != nil && !classified {
		err = &Error{Kind: KindTransient, Message: "the provider sent an event that cannot be read: " + err.Error()}
	}
	return last, err
}

func (r *eventReader) whyUnfinished() error {
	stray := bytes.TrimSpace(r.stray)
	switch {
	case readFailure(stray).isError:
		return StreamError(stray)
	case r.broken != nil:
		return &Error{Kind: KindTransient, Message: "the connection broke before the reply was complete: " + r.broken.Error()}
	case r.sawEvent || len(stray) == 0 || bytes.HasPrefix([]byte("data"), stray) || bytes.HasPrefix([]byte("event"), stray):
		return &Error{Kind: KindTransient, Message: "the stream ended before the reply was complete, with no finish reason"}
	case isHTML(stray):
		return &Error{Kind: KindInvalid, Message: describeHTML(stray)}
	}
	return &Error{Kind: KindInvalid, Message: "the provider's answer is not an event stream; check its base URL and wire format: " + string(stray)}
}

func tooLarge(what string, limit int) error {
	return &Error{Kind: KindInvalid, Message: fmt.Sprintf("%s is larger than the limit of %d MiB", what, limit>>20)}
}
