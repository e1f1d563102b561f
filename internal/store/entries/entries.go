// Package entries stores journal entries and their search text.
package entries

import (
	"context"
	"math"
	"slices"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/entries/internal/query"
)

// Range selects entries of the active branch, oldest first.
type Range struct {
	// After skips the entries up to this Seq.
	After int64
	// Limit is zero for all.
	Limit int
	// MessagesOnly skips the entries that people do not see.
	MessagesOnly bool
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Append writes an entry and its search text, inside a fenced commit.
func (s *Store) Append(ctx context.Context, conversationID string, entry journal.Entry) error {
	role, text := journal.Display(entry.Payload)
	err := s.insert(ctx, conversationID, entry, role)
	if err != nil || text == "" || (role != journal.RoleUser && role != journal.RoleAssistant) {
		return err
	}
	return s.q.InsertSearchText(ctx, query.InsertSearchTextParams{
		ConversationID: conversationID, Seq: entry.Seq, CreatedAt: entry.At, Body: text,
	})
}

// AppendUnsearched is [Store.Append] for a sub-agent, whose messages search leaves out.
func (s *Store) AppendUnsearched(ctx context.Context, conversationID string, entry journal.Entry) error {
	role, _ := journal.Display(entry.Payload)
	return s.insert(ctx, conversationID, entry, role)
}

// Inherit writes an entry of a fork's past. People saw it, and find it, where it
// was first written.
func (s *Store) Inherit(ctx context.Context, conversationID string, entry journal.Entry) error {
	return s.insert(ctx, conversationID, entry, journal.RoleHidden)
}

func (s *Store) insert(ctx context.Context, conversationID string, entry journal.Entry, role journal.Role) error {
	return s.q.Insert(ctx, query.InsertParams{
		ConversationID: conversationID, Seq: entry.Seq, Parent: entry.Parent, CreatedAt: entry.At,
		Version: journal.Version, Kind: string(entry.Payload.Kind()), Role: string(role), Payload: string(entry.JSON),
	})
}

// Branch reads a range of the active branch.
func (s *Store) Branch(ctx context.Context, conversationID string, r Range) ([]journal.Entry, error) {
	if r.Limit == 0 {
		r.Limit = math.MaxInt32
	}
	rows, err := s.q.Branch(ctx, query.BranchParams{
		ConversationID: conversationID, After: r.After, MessagesOnly: r.MessagesOnly, MaxRows: int32(r.Limit),
	})
	if err != nil {
		return nil, err
	}
	return decode(rows)
}

// Deactivate takes every entry off the active branch, and out of search, inside
// a fenced commit.
func (s *Store) Deactivate(ctx context.Context, conversationID string) error {
	return s.q.Deactivate(ctx, conversationID)
}

// MessagesBefore returns the last messages of the active branch that come
// before a Seq, oldest first.
func (s *Store) MessagesBefore(ctx context.Context, conversationID string, before int64, limit int) ([]journal.Entry, error) {
	rows, err := s.q.LatestMessages(ctx, query.LatestMessagesParams{ConversationID: conversationID, Before: before, MaxRows: int32(limit)})
	if err != nil {
		return nil, err
	}
	slices.Reverse(rows)
	return decode(rows)
}

func decode[Row query.BranchRow | query.LatestMessagesRow](rows []Row) ([]journal.Entry, error) {
	list := make([]journal.Entry, len(rows))
	for i := range rows {
		row := query.BranchRow(rows[i])
		stored := []byte(row.Payload)
		payload, err := journal.Decode(journal.Kind(row.Kind), int(row.Version), stored)
		if err != nil {
			return nil, fault.New(fault.Conflict, "journal_unreadable", "entry %d of the conversation cannot be read: %v", row.Seq, err)
		}
		list[i] = journal.Entry{Seq: row.Seq, Parent: row.Parent, At: row.CreatedAt, Payload: payload, JSON: stored}
	}
	return list, nil
}
