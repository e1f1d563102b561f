// Package requestlog stores every request to a model so that it can be shown
// again byte for byte. A request names the segments that it adds to the one
// before, so the log grows with a conversation and not with its square.
package requestlog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/requestlog/internal/query"
)

var (
	// ErrNotFound means that a conversation has no request of that number.
	ErrNotFound = fault.New(fault.NotFound, "request_not_found", "the request log has no such request")
	// ErrBroken means that stored rows are missing or changed.
	ErrBroken = errors.New("the request log is broken")
)

// Request is a logged request.
type Request struct {
	Segments [][]byte
	Inserts  string
	// Shared is how many segments it has in common with the request before.
	Shared int
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Chain returns the end of a conversation's log. After damage the next request
// starts a new chain: a broken log must not stop a conversation.
func (s *Store) Chain(ctx context.Context, conversationID string) (*Chain, error) {
	rows, err := s.q.Chain(ctx, query.ChainParams{ConversationID: conversationID, Upto: math.MaxInt64})
	if err != nil {
		return nil, err
	}
	if chain, err := replay(rows); err == nil {
		return chain, nil
	}
	return &Chain{number: rows[len(rows)-1].Number}, nil
}

// Write stores a request, inside a fenced commit.
func (s *Store) Write(ctx context.Context, conversationID string, r Record) error {
	added := make([]byte, 0, len(r.added)*sha256.Size)
	for i, link := range r.added {
		added = append(added, link.segment[:]...)
		err := s.q.InsertSegment(ctx, query.InsertSegmentParams{ConversationID: conversationID, Hash: link.segment[:], Body: r.bodies[i]})
		if err != nil {
			return err
		}
	}
	return s.q.InsertRequest(ctx, query.InsertRequestParams{
		ConversationID: conversationID, Number: r.number, Shared: int32(r.shared), Added: added, Digest: r.digest[:],
		Inserts: r.Inserts, ReceiptID: r.ReceiptID,
	})
}

// Read returns a conversation's request by its number, counted from 1, and
// verifies every hash on the way.
func (s *Store) Read(ctx context.Context, conversationID string, number int64) (Request, error) {
	rows, err := s.q.Chain(ctx, query.ChainParams{ConversationID: conversationID, Upto: number})
	if err != nil {
		return Request{}, err
	}
	if len(rows) == 0 || rows[len(rows)-1].Number != number {
		return Request{}, ErrNotFound
	}
	chain, err := replay(rows)
	if err != nil {
		return Request{}, err
	}
	segments, err := s.segments(ctx, conversationID, chain.links)
	last := rows[len(rows)-1]
	return Request{Segments: segments, Inserts: last.Inserts, Shared: int(last.Shared)}, err
}

func (s *Store) segments(ctx context.Context, conversationID string, links []link) ([][]byte, error) {
	hashes := make([][]byte, len(links))
	for i := range links {
		hashes[i] = links[i].segment[:]
	}
	rows, err := s.q.Segments(ctx, query.SegmentsParams{ConversationID: conversationID, Hashes: hashes})
	if err != nil {
		return nil, err
	}
	bodies := make(map[hash][]byte, len(rows))
	for _, row := range rows {
		bodies[sha256.Sum256(row.Body)] = row.Body
	}
	segments := make([][]byte, len(links))
	for i, link := range links {
		var found bool
		if segments[i], found = bodies[link.segment]; !found {
			return nil, fmt.Errorf("%w: segment %d is missing or changed", ErrBroken, i)
		}
	}
	return segments, nil
}

func replay(rows []query.ChainRow) (*Chain, error) {
	chain := new(Chain)
	for _, row := range rows {
		if err := chain.replay(row.Number, int(row.Shared), row.Added, row.Digest); err != nil {
			return nil, err
		}
	}
	return chain, nil
}
