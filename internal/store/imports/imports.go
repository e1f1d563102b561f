// Package imports tracks the entries and files that are stored ahead of their
// conversation. An import ends with that conversation, or with nothing.
package imports

import (
	"context"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/batch"
	"github.com/elowend/elowen/internal/store/imports/internal/query"
)

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// Begin comes before anything is stored under a conversation's id.
func (s *Store) Begin(ctx context.Context, conversationID string, accountID int64) error {
	return s.q.Begin(ctx, query.BeginParams{ConversationID: conversationID, AccountID: accountID})
}

// Finish is part of the transaction that creates the conversation, whose last entry is its leaf.
func (s *Store) Finish(ctx context.Context, conversationID string, lastSeq int64, inactive []int64) error {
	if _, err := s.q.Close(ctx, conversationID); err != nil {
		return err
	}
	return s.q.SetBranch(ctx, query.SetBranchParams{ID: conversationID, LastSeq: lastSeq, Inactive: inactive})
}

// Unfinished returns the imports that have begun and not ended.
func (s *Store) Unfinished(ctx context.Context) ([]string, error) { return s.q.Unfinished(ctx) }

// Discard deletes what an import has stored, and has its files removed. It leaves
// one alone that has finished, though its acknowledgement may have been lost.
func (s *Store) Discard(ctx context.Context, conversationID string) (err error) {
	for more := true; more && err == nil; {
		err = s.db.Tx(ctx, func(ctx context.Context) error {
			owner, err := s.q.Hold(ctx, conversationID)
			if more = len(owner) > 0; !more {
				return err
			}
			dropped, err := s.q.DropBatch(ctx, query.DropBatchParams{ConversationID: conversationID, MaxRows: batch.Rows})
			if more = dropped > 0; more || err != nil {
				return err
			}
			if _, err := s.q.Close(ctx, conversationID); err != nil {
				return err
			}
			return s.q.RemoveFiles(ctx, query.RemoveFilesParams{AccountID: owner[0], ConversationID: conversationID})
		})
	}
	return err
}
