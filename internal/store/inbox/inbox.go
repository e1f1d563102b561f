// Package inbox stores what has been accepted for a conversation and has not
// yet entered its journal. A key is accepted once, and acknowledged in the
// transaction that journals its row: that is all of exactly-once delivery.
package inbox

import (
	"context"
	"fmt"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/inbox/internal/query"
	"github.com/elowend/elowen/internal/store/projects"
)

// MaxQueued bounds what people can queue for one conversation. Stops and the
// runtime's own reports are always accepted.
const MaxQueued = 256

// ErrFull refuses a message beyond [MaxQueued].
var ErrFull = fault.New(fault.Limited, "inbox_full",
	"the conversation already has %d queued inputs, which is the limit: wait for it, or stop it", MaxQueued)

const (
	kindInput = "input"
	kindStop  = "stop"

	// The SQLSTATEs that the inbox_accept function raises.
	codeNoConversation = "EL004"
	codeFull           = "EL005"
	codeClosed         = "EL006"
)

// ResultKey is the key under which a child's or a workflow's result is queued.
func ResultKey(resultID string) string { return "result:" + resultID }

// Row is one pending item.
type Row struct {
	Key string
	// Input is nil for a request to stop.
	Input *journal.Input
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Accept queues an input, and returns the [journal.Input.ID] under which its key
// was first accepted. A conversation without a title takes the given one.
func (s *Store) Accept(ctx context.Context, conversationID, key string, input *journal.Input, title string) (string, error) {
	payload, _, err := journal.Encode(input)
	if err != nil {
		return "", err
	}
	params := query.AcceptParams{
		ConversationID: conversationID, Key: key, ID: input.ID, Kind: kindInput, Payload: string(payload), Title: title,
	}
	if input.Source.Speaks() {
		params.MaxRows = MaxQueued
	}
	return s.accept(ctx, params)
}

// Enqueue is [Store.Accept] for a batch, which holds the conversation. It has no limit.
func (s *Store) Enqueue(ctx context.Context, conversationID, key string, input *journal.Input) error {
	payload, _, err := journal.Encode(input)
	if err != nil {
		return err
	}
	return s.q.Enqueue(ctx, query.EnqueueParams{ConversationID: conversationID, Key: key, ID: input.ID, Payload: string(payload)})
}

// AcceptStop queues a request to stop the turn, and all input queued before.
func (s *Store) AcceptStop(ctx context.Context, conversationID string) error {
	id := ids.New()
	_, err := s.accept(ctx, query.AcceptParams{ConversationID: conversationID, Key: "stop:" + id, ID: id, Kind: kindStop, Payload: "{}"})
	return err
}

func (s *Store) accept(ctx context.Context, params query.AcceptParams) (string, error) {
	id, err := s.q.Accept(ctx, params)
	switch db.Code(err) {
	case codeNoConversation:
		return "", conversations.ErrNotFound
	case codeClosed:
		return "", projects.ErrClosed
	case codeFull:
		return "", ErrFull
	}
	return id, err
}

// Pending returns the unacknowledged rows in the order of their acceptance.
func (s *Store) Pending(ctx context.Context, conversationID string) ([]Row, error) {
	rows, err := s.q.Pending(ctx, conversationID)
	if err != nil {
		return nil, err
	}
	list := make([]Row, len(rows))
	for i, row := range rows {
		list[i].Key = row.Key
		if row.Kind == kindStop {
			continue
		}
		payload, err := journal.Decode(journal.KindInput, journal.Version, []byte(row.Payload))
		if err != nil {
			return nil, fmt.Errorf("inbox row %q: %w", row.Key, err)
		}
		list[i].Input, _ = payload.(*journal.Input)
	}
	return list, nil
}

// AcceptedAs returns the id under which a key was accepted, or "".
func (s *Store) AcceptedAs(ctx context.Context, conversationID, key string) (string, error) {
	found, err := s.q.AcceptedAs(ctx, query.AcceptedAsParams{ConversationID: conversationID, Key: key})
	if len(found) == 0 {
		return "", err
	}
	return found[0], err
}

// HasStop reports whether a request to stop is pending.
func (s *Store) HasStop(ctx context.Context, conversationID string) (bool, error) {
	return s.q.HasStop(ctx, conversationID)
}

// Acknowledge retires a row, inside the commit that journals it.
func (s *Store) Acknowledge(ctx context.Context, conversationID, key string) error {
	return s.q.Acknowledge(ctx, query.AcknowledgeParams{ConversationID: conversationID, Key: key})
}
