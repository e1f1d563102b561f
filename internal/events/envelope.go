package events

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/elowend/elowen/internal/journal"
)

// Publisher takes events. It is a [Hub], or the way to one in another process.
type Publisher interface {
	Publish(Topic, Event)
	EndDraft(Topic)
}

// Envelope is an event of a turn as JSON. One without an event ends the draft.
type Envelope struct {
	Topic Topic           `json:"topic"`
	Type  string          `json:"type,omitempty"`
	Event json.RawMessage `json:"event,omitempty"`
}

// storedEntry is an entry with its payload in the stored form only.
type storedEntry struct {
	Seq, Parent int64
	At          time.Time
	Kind        journal.Kind
	JSON        []byte
}

// Wrap puts an event in an envelope.
func Wrap(topic Topic, event Event) (Envelope, error) {
	var body any = event
	if c, ok := event.(Committed); ok {
		body = storedEntry{Seq: c.Entry.Seq, Parent: c.Entry.Parent, At: c.Entry.At, Kind: c.Entry.Payload.Kind(), JSON: c.Entry.JSON}
	}
	data, err := json.Marshal(body)
	return Envelope{Topic: topic, Type: fmt.Sprintf("%T", event), Event: data}, err
}

// Deliver publishes what an envelope holds.
func (e Envelope) Deliver(to Publisher) error {
	if e.Type == "" {
		to.EndDraft(e.Topic)
		return nil
	}
	event, err := e.open()
	if err == nil {
		to.Publish(e.Topic, event)
	}
	return err
}

func (e Envelope) open() (Event, error) {
	switch e.Type {
	case "events.Committed":
		return decodeCommitted(e.Event)
	case "events.Changed":
		return decode[Changed](e.Event)
	case "events.Draft":
		return decode[Draft](e.Event)
	case "events.Delta":
		return decode[Delta](e.Event)
	case "events.Retry":
		return decode[Retry](e.Event)
	case "events.ToolOutput":
		return decode[ToolOutput](e.Event)
	case "events.Notice":
		return decode[Notice](e.Event)
	case "events.PluginSignal":
		return decode[PluginSignal](e.Event)
	case "events.AlertsChanged":
		return AlertsChanged{}, nil
	case "events.UsageChanged":
		return UsageChanged{}, nil
	}
	return nil, fmt.Errorf("%s does not travel between processes", e.Type)
}

func decode[T Event](data []byte) (Event, error) {
	var event T
	err := json.Unmarshal(data, &event)
	return event, err
}

func decodeCommitted(data []byte) (Event, error) {
	var e storedEntry
	if err := json.Unmarshal(data, &e); err != nil {
		return nil, err
	}
	payload, err := journal.Decode(e.Kind, journal.Version, e.JSON)
	return Committed{journal.Entry{Seq: e.Seq, Parent: e.Parent, At: e.At, Payload: payload, JSON: e.JSON}}, err
}
