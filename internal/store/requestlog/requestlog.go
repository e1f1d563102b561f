// Package requestlog stores every request to a model so that it can be shown
// again byte for byte. A request names the segments that it adds to the one
// before, so the log grows with a conversation and not with its square.
//
// The log of a conversation's turns has that conversation's id, and only its
// owner writes to it. Every other request goes to a log of chores.
package requestlog

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/requestlog/internal/query"
)

var (
	// ErrNotFound means that a log has no request of that number.
	ErrNotFound = fault.New(fault.NotFound, "request_not_found", "the request log has no such request: it was never made, or has expired")
	// ErrBroken means that stored rows are missing or changed.
	ErrBroken = fault.New(fault.Conflict, "request_log_broken", "the request log is broken")
)

func broken(format string, args ...any) error {
	return fault.New(ErrBroken.Kind, ErrBroken.Code, ErrBroken.Message+": "+format, args...)
}

// Owner is what a chore is about: a conversation, or else an account, or else
// the instance. Its log is deleted with it.
type Owner struct {
	ConversationID string
	AccountID      int64
}

func (o Owner) choresLog() string {
	if o.ConversationID != "" {
		return o.ConversationID + ".chores"
	}
	return "account." + strconv.FormatInt(o.AccountID, 10)
}

// IsChores reports whether a log is one of chores, whose requests stand alone.
func IsChores(log string) bool { return strings.Contains(log, ".") }

// Store is the repository.
type Store struct {
	db *db.DB
	q  *query.Queries
}

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{database, query.New(database)} }

// Chain returns the end of a conversation's log. After damage the next request
// starts a new chain: a broken log must not stop a conversation.
func (s *Store) Chain(ctx context.Context, conversationID string) (*Chain, error) {
	bounds, err := s.q.Bounds(ctx, conversationID)
	if db.IsNoRows(err) {
		return new(Chain), nil
	} else if err != nil {
		return nil, err
	}
	chain, err := s.chainAt(ctx, conversationID, bounds.LastNumber)
	if errors.Is(err, ErrBroken) {
		return &Chain{number: bounds.LastNumber}, nil
	}
	return chain, err
}

func (s *Store) chainAt(ctx context.Context, log string, number int64) (*Chain, error) {
	rows, err := s.q.Chain(ctx, query.ChainParams{LogID: log, Upto: number})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || rows[len(rows)-1].Number != number {
		return nil, broken("request %d is missing", number)
	}
	return replay(rows)
}

// Write stores a request of a turn, inside a fenced commit.
func (s *Store) Write(ctx context.Context, log string, r Record) error {
	return s.q.Write(ctx, query.WriteParams{
		LogID: log, Number: r.number, Seq: r.Seq, Size: int32(r.Size), Shared: int32(r.shared), Diverges: r.diverges, Failed: r.Failed,
		Added: joined(r.added), Bodies: r.bodies, Digest: r.digest[:], Inserts: r.Inserts, Purpose: r.Purpose, Model: r.Model, ReceiptID: r.ReceiptID,
	})
}

// WriteChore stores a request that no turn made, unless its owner is gone.
func (s *Store) WriteChore(ctx context.Context, owner Owner, body Body, facts Facts) error {
	record := new(Chain).Extend(body, 0)
	record.Facts = facts
	return s.db.Tx(ctx, func(ctx context.Context) error {
		if exists, err := s.hold(ctx, owner); err != nil || !exists {
			return err
		}
		last, err := s.q.Open(ctx, owner.choresLog())
		if err != nil {
			return err
		}
		record.number = last + 1
		return s.Write(ctx, owner.choresLog(), record)
	})
}

// hold keeps an owner from being deleted until the transaction ends.
func (s *Store) hold(ctx context.Context, owner Owner) (exists bool, err error) {
	if owner.ConversationID != "" {
		found, err := s.q.HoldConversation(ctx, owner.ConversationID)
		return len(found) > 0, err
	}
	found, err := s.q.HoldAccount(ctx, owner.AccountID)
	return len(found) > 0 || owner.AccountID == 0, err
}
