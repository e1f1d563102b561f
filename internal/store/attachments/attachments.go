// Package attachments records the files that conversations hold: uploads, and what
// tools have handed over.
package attachments

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/attachments/internal/query"
)

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Upload is an attachment that may not have arrived whole.
type Upload struct {
	journal.Attachment
	// Received counts the bytes that are safely stored.
	Received int64
	Complete bool
}

// Create records a file that is already stored.
func (s *Store) Create(ctx context.Context, conversationID string, a journal.Attachment) error {
	return s.create(ctx, conversationID, a, nil)
}

// Begin records a file before its first byte is stored, so that a crash leaves
// none that the sweep does not know.
func (s *Store) Begin(ctx context.Context, conversationID string, a journal.Attachment) error {
	return s.create(ctx, conversationID, a, new(int64))
}

func (s *Store) create(ctx context.Context, conversationID string, a journal.Attachment, received *int64) error {
	return s.q.Create(ctx, query.CreateParams{
		ID: a.ID, ConversationID: conversationID, Name: a.Name, MediaType: a.MediaType, Size: a.Size, Path: a.Path, Received: received,
	})
}

// Advance notes that an upload's first bytes are stored.
func (s *Store) Advance(ctx context.Context, id string, received int64) error {
	return s.q.Advance(ctx, query.AdvanceParams{ID: id, Received: received})
}

// Finish notes that all of an upload is stored.
func (s *Store) Finish(ctx context.Context, a journal.Attachment) error {
	return s.q.Finish(ctx, query.FinishParams{ID: a.ID, Size: a.Size, MediaType: a.MediaType})
}

// Delete gives up an upload that has failed.
func (s *Store) Delete(ctx context.Context, conversationID, id string) error {
	return s.q.Delete(ctx, query.DeleteParams{ID: id, ConversationID: conversationID})
}

// Upload returns one of a conversation's attachments, complete or not.
func (s *Store) Upload(ctx context.Context, conversationID, id string) (Upload, error) {
	row, err := s.q.Get(ctx, query.GetParams{ID: id, ConversationID: conversationID})
	if db.IsNoRows(err) {
		return Upload{}, absent(fault.NotFound, id)
	}
	return fromRow(row), err
}

// Get returns one of a conversation's complete attachments.
func (s *Store) Get(ctx context.Context, conversationID, id string) (journal.Attachment, error) {
	upload, err := s.Upload(ctx, conversationID, id)
	if err == nil && !upload.Complete {
		err = absent(fault.NotFound, id)
	}
	return upload.Attachment, err
}

// List returns a conversation's complete attachments, oldest first.
func (s *Store) List(ctx context.Context, conversationID string) (list []journal.Attachment, err error) {
	rows, err := s.q.List(ctx, conversationID)
	for _, row := range rows {
		list = append(list, fromRow(query.GetRow(row)).Attachment)
	}
	return list, err
}

// Use is [Store.Get] for a message that is being sent. It keeps the sweep off the file.
func (s *Store) Use(ctx context.Context, conversationID, id string) (journal.Attachment, error) {
	row, err := s.q.Use(ctx, query.UseParams{ID: id, ConversationID: conversationID})
	upload := fromRow(query.GetRow(row))
	if db.IsNoRows(err) {
		err = absent(fault.Invalid, id)
	} else if err == nil && !upload.Complete {
		err = fault.New(fault.Invalid, "incomplete_upload", "only %d of the %d bytes of %q have been uploaded", upload.Received, upload.Size, upload.Name)
	}
	return upload.Attachment, err
}

// Refer notes that an entry uses an attachment, inside that entry's commit.
func (s *Store) Refer(ctx context.Context, conversationID, id string, entrySeq int64) error {
	return s.q.Refer(ctx, query.ReferParams{ID: id, ConversationID: conversationID, EntrySeq: entrySeq})
}

// Share is [Store.Refer] for an entry that a fork has copied.
func (s *Store) Share(ctx context.Context, sourceID, forkID, id string, entrySeq int64) error {
	return s.q.Share(ctx, query.ShareParams{ID: id, SourceID: sourceID, ForkID: forkID, EntrySeq: entrySeq})
}

// Release notes that the entries after a Seq have left the active branch.
func (s *Store) Release(ctx context.Context, conversationID string, after int64) error {
	return s.q.Release(ctx, query.ReleaseParams{ConversationID: conversationID, After: after})
}

// DeleteUnused deletes up to limit attachments that nothing has referred to for
// so long, and counts them. Their files become intents.
func (s *Store) DeleteUnused(ctx context.Context, idle time.Duration, limit int) (int, error) {
	deleted, err := s.q.DeleteUnused(ctx, query.DeleteUnusedParams{IdleSeconds: idle.Seconds(), MaxRows: int32(limit)})
	return int(deleted), err
}

func fromRow(r query.GetRow) Upload {
	a := journal.Attachment{ID: r.ID, Name: r.Name, MediaType: r.MediaType, Size: r.Size, Path: r.Path}
	if r.Received == nil {
		return Upload{Attachment: a, Received: a.Size, Complete: true}
	}
	return Upload{Attachment: a, Received: *r.Received}
}

func absent(kind fault.Kind, id string) error {
	return fault.New(kind, "attachment_not_found", "the conversation has no attachment %q", id)
}
