// Package attachments records the files that were uploaded to conversations.
package attachments

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/attachments/internal/query"
)

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create records a file that is already stored.
func (s *Store) Create(ctx context.Context, conversationID string, a journal.Attachment) error {
	return s.q.Create(ctx, query.CreateParams{
		ID: a.ID, ConversationID: conversationID, Name: a.Name, MediaType: a.MediaType, Size: a.Size, Path: a.Path,
	})
}

// Get returns one of a conversation's attachments.
func (s *Store) Get(ctx context.Context, conversationID, id string) (journal.Attachment, error) {
	row, err := s.q.Get(ctx, query.GetParams{ID: id, ConversationID: conversationID})
	if db.IsNoRows(err) {
		return journal.Attachment{}, fault.New(fault.Invalid, "attachment_not_found", "the conversation has no attachment %q", id)
	}
	return journal.Attachment(row), err
}

// Refer notes that an entry uses an attachment, inside that entry's commit.
func (s *Store) Refer(ctx context.Context, id string, entrySeq int64) error {
	return s.q.Refer(ctx, query.ReferParams{ID: id, EntrySeq: entrySeq})
}
