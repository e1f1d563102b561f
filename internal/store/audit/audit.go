// Package audit stores who changed what about the instance's security. A record
// is written in the transaction of its change, and never holds a secret.
package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/audit/internal/query"
)

// Actor is who makes a change. The zero value is the daemon itself.
type Actor struct {
	AccountID int64
	Name      string
	Address   string
}

type actorKey struct{}

// WithActor names the actor of the changes that are made under a context.
func WithActor(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns a context's actor.
func ActorOf(ctx context.Context) Actor {
	actor, _ := ctx.Value(actorKey{}).(Actor)
	return actor
}

// Detail holds the particulars of a change.
type Detail map[string]any

// Record is one change.
type Record struct {
	ID    int64
	At    time.Time
	Actor Actor
	// Action is "thing.verb", such as "account.create".
	Action  string
	Subject string
	Detail  json.RawMessage
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Record notes a change by the context's actor.
func (s *Store) Record(ctx context.Context, action, subject string, detail Detail) error {
	if detail == nil {
		detail = Detail{}
	}
	text, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	actor := ActorOf(ctx)
	return s.q.Record(ctx, query.RecordParams{
		ActorID: actor.AccountID, Actor: actor.Name, Address: actor.Address,
		Action: action, Subject: journal.Printable(subject), Detail: string(text),
	})
}

// List returns the records before an id, or for 0 the latest, newest first.
func (s *Store) List(ctx context.Context, before int64, limit int) ([]Record, error) {
	rows, err := s.q.List(ctx, query.ListParams{Before: cmp.Or(before, math.MaxInt64), MaxRows: int32(limit)})
	list := make([]Record, len(rows))
	for i, r := range rows {
		list[i] = Record{
			ID: r.ID, At: r.CreatedAt, Actor: Actor{AccountID: r.ActorID, Name: r.Actor, Address: r.Address},
			Action: r.Action, Subject: r.Subject, Detail: r.Detail,
		}
	}
	return list, err
}
