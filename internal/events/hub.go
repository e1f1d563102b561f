package events

import (
	"slices"
	"strings"
	"sync"
)

// Hub hands each event to the subscribers of its topic, in order. Publishing
// never waits for a reader.
type Hub struct {
	mu          sync.Mutex
	subscribers map[Topic][]*Subscription
	drafts      map[Topic]*draft
}

type draft struct {
	Draft
	text, reasoning strings.Builder
}

// NewHub returns a hub without subscribers.
func NewHub() *Hub {
	return &Hub{subscribers: map[Topic][]*Subscription{}, drafts: map[Topic]*draft{}}
}

// Publish sends an event. The hub keeps a [Draft] and its deltas for those who
// join mid-reply, until [Hub.EndDraft].
func (h *Hub) Publish(topic Topic, event Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch e := event.(type) {
	case Draft:
		h.drafts[topic] = &draft{Draft: e}
	case Delta:
		if d := h.drafts[topic]; d != nil {
			d.text.WriteString(e.Text)
			d.reasoning.WriteString(e.Reasoning)
		}
	}
	for _, s := range h.subscribers[topic] {
		s.push(event)
	}
}

// EndDraft forgets a topic's draft.
func (h *Hub) EndDraft(topic Topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.drafts, topic)
}

// Subscribe follows topics until [Subscription.Close]. Where a reply is
// streaming, the first event is its [Draft] so far.
func (h *Hub) Subscribe(topics ...Topic) *Subscription {
	s := &Subscription{hub: h, topics: topics, ready: make(chan struct{}, 1)}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range topics {
		h.subscribers[topic] = append(h.subscribers[topic], s)
		if d := h.drafts[topic]; d != nil {
			s.push(Draft{Attempt: d.Attempt, After: d.After, Text: d.text.String(), Reasoning: d.reasoning.String()})
		}
	}
	return s
}

func (h *Hub) unsubscribe(s *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range s.topics {
		rest := slices.DeleteFunc(h.subscribers[topic], func(other *Subscription) bool { return other == s })
		if h.subscribers[topic] = rest; len(rest) == 0 {
			delete(h.subscribers, topic)
		}
	}
}
