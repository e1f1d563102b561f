// Package waits stores the questions on which turns are parked.
package waits

import (
	"context"
	"encoding/json"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/store/waits/internal/query"
)

var (
	// ErrNotFound means that a wait is absent, or another account's.
	ErrNotFound = fault.New(fault.NotFound, "wait_not_found", "there is no such wait")
	// ErrClosed refuses a second answer, or one after a stop.
	ErrClosed = fault.New(fault.Conflict, "wait_closed", "the wait has already been answered or cancelled")
)

// Kind says what is waited for.
type Kind string

// The kinds of wait.
const (
	Approval Kind = "approval"
	Question Kind = "question"
	Plan     Kind = "plan"
	View     Kind = "view"
	// CallEnd is for the end of a sub-agent's call, before another can begin. No person answers it.
	CallEnd Kind = "call"
	// Result is a foreground delegation's. No person answers it.
	Result Kind = "result"
	// Computer is for one that is offline, which is its subject. It has no call,
	// and its row exists only while it is open.
	Computer Kind = "computer"
)

// Key names a wait by its call, so that running the call again finds it.
type Key struct {
	ConversationID string
	ReplySeq       int64
	Ordinal        int
	Kind           Kind
	// Subject is the result that is waited for. A workflow's node has no call, and
	// is named by this alone.
	Subject string
}

// Wait is one durable wait.
type Wait struct {
	ID string
	Key
	Request json.RawMessage
	// Answer is nil unless the wait was answered.
	Answer     json.RawMessage
	AnsweredBy *int64
	CreatedAt  time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Open adds a wait, unless its key has one.
func (s *Store) Open(ctx context.Context, key Key, request json.RawMessage) error {
	return s.q.Open(ctx, query.OpenParams{
		ID: ids.New(), ConversationID: key.ConversationID, ReplySeq: key.ReplySeq, Ordinal: int32(key.Ordinal),
		Kind: string(key.Kind), Subject: key.Subject, Request: string(request),
	})
}

// Get returns a wait by id.
func (s *Store) Get(ctx context.Context, id string) (Wait, error) { return one(s.q.Get(ctx, id)) }

// Find returns the wait of a key.
func (s *Store) Find(ctx context.Context, key Key) (Wait, error) {
	return one(s.q.ForCall(ctx, query.ForCallParams{
		ConversationID: key.ConversationID, ReplySeq: key.ReplySeq, Ordinal: int32(key.Ordinal), Kind: string(key.Kind), Subject: key.Subject,
	}))
}

// Listed is an open wait, with the conversation at the top of its tree.
type Listed struct {
	Wait
	RootID string
}

// ListOpen returns what people can answer in a conversation and under it, oldest first.
func (s *Store) ListOpen(ctx context.Context, conversationID, rootID string) ([]Listed, error) {
	rows, err := s.q.ListOpen(ctx, query.ListOpenParams{ConversationID: conversationID, RootID: rootID})
	list := make([]Listed, len(rows))
	for i, row := range rows {
		list[i] = Listed{fromRow(row), rootID}
	}
	return list, err
}

// ListOpenOfAccount returns all that an account can answer, oldest first.
func (s *Store) ListOpenOfAccount(ctx context.Context, accountID int64) ([]Listed, error) {
	rows, err := s.q.ListOpenOfAccount(ctx, accountID)
	list := make([]Listed, len(rows))
	for i, row := range rows {
		list[i] = Listed{fromRow(row.Wait), row.RootID}
	}
	return list, err
}

// Answer closes an open wait. Of any number of answers, one succeeds.
func (s *Store) Answer(ctx context.Context, id string, accountID int64, answer json.RawMessage) error {
	answered, err := s.q.Answer(ctx, query.AnswerParams{ID: id, AnsweredBy: accountID, Answer: string(answer)})
	if err == nil && answered == 0 {
		return ErrClosed
	}
	return err
}

// Resolve ends the waits of these kinds for a subject, and reports whether there were any.
func (s *Store) Resolve(ctx context.Context, conversationID, subject string, kinds ...Kind) (bool, error) {
	params := query.ResolveParams{ConversationID: conversationID, Subject: subject}
	for _, kind := range kinds {
		params.Kinds = append(params.Kinds, string(kind))
	}
	resolved, err := s.q.Resolve(ctx, params)
	return resolved > 0, err
}

// CancelUnder closes the waits of the nodes whose subject begins with prefix.
func (s *Store) CancelUnder(ctx context.Context, conversationID, prefix string) error {
	return s.q.CancelUnder(ctx, query.CancelUnderParams{ConversationID: conversationID, Prefix: prefix})
}

// CancelOpen closes the waits of a conversation's turn without an answer.
func (s *Store) CancelOpen(ctx context.Context, conversationID string) error {
	return s.q.CancelOpen(ctx, conversationID)
}

// AwaitedComputers returns the ids of the computers that are waited for.
func (s *Store) AwaitedComputers(ctx context.Context) ([]string, error) {
	return s.q.AwaitedComputers(ctx)
}

// AwaitingComputer returns the ids of the conversations that wait for a computer.
func (s *Store) AwaitingComputer(ctx context.Context, computerID string) ([]string, error) {
	return s.q.AwaitingComputer(ctx, computerID)
}

// EndForComputer reports whether a conversation waited for a computer, and ends that.
func (s *Store) EndForComputer(ctx context.Context, conversationID string) (bool, error) {
	ended, err := s.q.EndForComputer(ctx, conversationID)
	return ended > 0, err
}

func one(row query.Wait, err error) (Wait, error) {
	if db.IsNoRows(err) {
		return Wait{}, ErrNotFound
	}
	return fromRow(row), err
}

func fromRow(r query.Wait) Wait {
	return Wait{
		ID: r.ID, Request: r.Request, Answer: r.Answer, AnsweredBy: r.AnsweredBy, CreatedAt: r.CreatedAt,
		Key: Key{ConversationID: r.ConversationID, ReplySeq: r.ReplySeq, Ordinal: int(r.Ordinal), Kind: Kind(r.Kind), Subject: r.Subject},
	}
}
