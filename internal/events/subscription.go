package events

import "errors"

// A reader that is this far behind is dropped.
const (
	maxQueuedEvents = 8192
	maxQueuedBytes  = 16 << 20
)

// ErrDropped means that a reader fell too far behind and has missed events.
var ErrDropped = errors.New("the reader fell too far behind")

// Subscription is one reader's bounded queue.
type Subscription struct {
	hub    *Hub
	topics []Topic
	ready  chan struct{}

	// Guarded by the hub's lock.
	queue   []Event
	bytes   int
	dropped bool
}

// Ready signals when [Subscription.Take] has something to return.
func (s *Subscription) Ready() <-chan struct{} { return s.ready }

// Take empties the queue, or fails with [ErrDropped].
func (s *Subscription) Take() ([]Event, error) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.dropped {
		return nil, ErrDropped
	}
	queue := s.queue
	s.queue, s.bytes = nil, 0
	return queue, nil
}

// Close ends the subscription.
func (s *Subscription) Close() { s.hub.unsubscribe(s) }

func (s *Subscription) push(event Event) {
	if len(s.queue) >= maxQueuedEvents || s.bytes >= maxQueuedBytes {
		s.queue, s.dropped = nil, true
	}
	if !s.dropped {
		s.queue = append(s.queue, event)
		s.bytes += size(event)
	}
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

func size(event Event) int {
	switch e := event.(type) {
	case Committed:
		return len(e.Entry.JSON)
	case Delta:
		return len(e.Text) + len(e.Reasoning)
	case ToolOutput:
		return len(e.Text)
	}
	return 0
}
