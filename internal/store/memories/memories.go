// Package memories stores memories and their categories. Whatever is done for a
// person takes them as its reader, and reaches only what they own or share.
package memories

import (
	"cmp"
	"context"
	"crypto/sha256"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/keywords"
	"github.com/elowend/elowen/internal/store/memories/internal/query"
)

// ErrNotFound means that a memory is absent, or someone else's.
var ErrNotFound = fault.New(fault.NotFound, "memory_not_found", "there is no such memory")

// Memory is one thing that is remembered.
type Memory struct {
	ID string
	// ProjectID is the project that shares it, and empty for a personal one.
	ProjectID string
	// AuthorID is zero once that account is deleted.
	AuthorID   int64
	Author     string
	CategoryID string
	Category   string
	Body       string
	Kind       string
	Importance int32
	Revision   int64
	Uses       int64
	Vitality   float64
	// Space is where its body has a vector, or empty.
	Space string
	// SourceID and SourceSeq name the conversation and entry that its body came from.
	SourceID  string
	SourceSeq int64
	CreatedAt time.Time
	UpdatedAt time.Time
	DeletedAt *time.Time
	// Faded is set if it was the sweep that deleted it.
	Faded bool
}

// Page selects memories, most recently changed first.
type Page struct {
	// Status is active, deleted or all. Empty is active.
	Status string
	Kind   string
	// CategoryID is empty for any, or "none".
	CategoryID string
	// BeforeAt and BeforeID are those of the previous page's last item.
	BeforeAt time.Time
	BeforeID string
	Limit    int
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Hash identifies a body.
func Hash(body string) []byte {
	sum := sha256.Sum256([]byte(body))
	return sum[:]
}

// Insert adds a memory for its author, and returns its id. An origin is accepted once.
func (s *Store) Insert(ctx context.Context, m Memory, origin string) (string, error) {
	id := ids.New()
	return id, s.q.Insert(ctx, query.InsertParams{
		ID: id, ProjectID: m.ProjectID, AuthorID: m.AuthorID, CategoryID: m.CategoryID, Kind: m.Kind, Importance: m.Importance, Uses: m.Uses,
		SourceID: m.SourceID, SourceSeq: m.SourceSeq, Origin: origin, BodyHash: Hash(m.Body), Keywords: keywords.Of(m.Body), Body: m.Body,
	})
}

// ByOrigin returns the id of the memory that has an origin, or "".
func (s *Store) ByOrigin(ctx context.Context, reader int64, origin string) (string, error) {
	if origin == "" {
		return "", nil
	}
	found, err := s.q.ByOrigin(ctx, query.ByOriginParams{Reader: reader, Origin: origin})
	return cmp.Or(found...), err
}

// Get returns a memory, deleted or not.
func (s *Store) Get(ctx context.Context, reader int64, id string) (Memory, error) {
	found, err := s.GetMany(ctx, reader, []string{id})
	if len(found) == 0 {
		return Memory{}, cmp.Or[error](err, ErrNotFound)
	}
	return found[0], nil
}

// GetMany returns those of the memories that exist, in the given order.
func (s *Store) GetMany(ctx context.Context, reader int64, ids []string) ([]Memory, error) {
	return fromRows(s.q.GetMany(ctx, query.GetManyParams{Reader: reader, Ids: ids}))
}

// Lock is [Store.GetMany] for a transaction that will change them.
func (s *Store) Lock(ctx context.Context, reader int64, ids ...string) ([]Memory, error) {
	if err := s.q.Lock(ctx, query.LockParams{Reader: reader, Ids: ids}); err != nil {
		return nil, err
	}
	return s.GetMany(ctx, reader, ids)
}

// List returns a page.
func (s *Store) List(ctx context.Context, reader int64, p Page) ([]Memory, error) {
	if p.BeforeAt.IsZero() {
		p.BeforeAt = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return fromRows(s.q.List(ctx, query.ListParams{
		Reader: reader, Status: cmp.Or(p.Status, "active"), Kind: p.Kind, CategoryID: p.CategoryID, BeforeAt: p.BeforeAt, BeforeID: p.BeforeID, MaxRows: int32(p.Limit),
	}))
}

// Save writes a locked memory as its next revision. Without a project it is the reader's.
func (s *Store) Save(ctx context.Context, reader int64, m Memory) error {
	return s.q.Save(ctx, query.SaveParams{
		Reader: reader, ID: m.ID, ProjectID: m.ProjectID, CategoryID: m.CategoryID, Kind: m.Kind, Importance: m.Importance,
		SourceID: m.SourceID, SourceSeq: m.SourceSeq, BodyHash: Hash(m.Body), Keywords: keywords.Of(m.Body), Body: m.Body,
	})
}

// File puts a personal memory in a personal category, unless it has changed
// since it was read. That is no use of it, so its vitality stays.
func (s *Store) File(ctx context.Context, reader int64, m Item, categoryID string) error {
	return s.q.File(ctx, query.FileParams{Reader: reader, ID: m.ID, Revision: m.Revision, CategoryID: categoryID})
}

// SetDeleted deletes memories softly, or restores them.
func (s *Store) SetDeleted(ctx context.Context, reader int64, deleted bool, ids ...string) error {
	return s.q.SetDeleted(ctx, query.SetDeletedParams{Reader: reader, Deleted: deleted, Ids: ids})
}

// Purge removes a memory for good.
func (s *Store) Purge(ctx context.Context, reader int64, id string) error {
	return s.q.Purge(ctx, query.PurgeParams{Reader: reader, ID: id})
}

// CountUses notes a use of each. One call for a transaction keeps the order of locks.
func (s *Store) CountUses(ctx context.Context, reader int64, ids []string) error {
	return s.q.CountUses(ctx, query.CountUsesParams{Reader: reader, Ids: ids})
}

func fromRows[Row query.GetManyRow | query.ListRow](rows []Row, err error) ([]Memory, error) {
	found := make([]Memory, len(rows))
	for i, row := range rows {
		found[i] = Memory(row)
	}
	return found, err
}
