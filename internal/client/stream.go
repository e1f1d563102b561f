package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Event is one server-sent event. Only a committed one has an ID.
type Event struct {
	ID   string
	Name string
	Data json.RawMessage
}

// Stream is an open event stream.
type Stream struct {
	body   io.Closer
	reader *bufio.Reader
}

// Stream opens an event stream, after the event lastID if that is set.
func (c *Client) Stream(ctx context.Context, path, lastID string) (*Stream, error) {
	header := http.Header{"Accept": {"text/event-stream"}}
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	response, err := c.Do(ctx, http.MethodGet, path, nil, header)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer func() { _ = response.Body.Close() }()
		return nil, problemOf(response)
	}
	return &Stream{body: response.Body, reader: bufio.NewReader(response.Body)}, nil
}

// Next waits for an event. When the stream ends, the error is [ErrUnreachable].
func (s *Stream) Next() (Event, error) {
	var event Event
	for {
		line, err := s.reader.ReadBytes('\n')
		if err != nil {
			return Event{}, fmt.Errorf("%w: the event stream ended: %w", ErrUnreachable, err)
		}
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 && event.Name != "" {
			return event, nil
		}
		switch field, value, _ := bytes.Cut(line, []byte(": ")); string(field) {
		case "id":
			event.ID = string(value)
		case "event":
			event.Name = string(value)
		case "data":
			event.Data = value
		}
	}
}

// Close ends the stream.
func (s *Stream) Close() { _ = s.body.Close() }

// On hands an event's data to handle.
func On[T any](event Event, handle func(T)) error {
	var data T
	if err := json.Unmarshal(event.Data, &data); err != nil {
		return fmt.Errorf("read a %s event: %w", event.Name, err)
	}
	handle(data)
	return nil
}
