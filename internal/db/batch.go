package db

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Room for a turn's step without growing the queue.
const usualBatch = 8

// Batch queues the Exec calls that fn makes, then sends them in one round trip
// as one transaction. It returns the error of the first statement that fails,
// and then none of them has any effect. No connection is held while fn runs.
//
// A queued Exec reports neither an error nor a row count, and its arguments
// must stay unchanged until Batch returns. Queries fail with [ErrQueryInBatch],
// except through [DB.EndBatch].
//
// Inside a transaction the statements become part of it, and inside a batch
// they join its queue.
func (d *DB) Batch(ctx context.Context, fn func(context.Context) error) error {
	outer := d.scope(ctx)
	if outer != nil && (outer.queueing || outer.ended.Load()) {
		return outer.join(ctx, readCommitted, fn)
	}
	s := &scope{queueing: true, parent: outer}
	if outer != nil {
		s.mode = outer.mode
	}
	if err := d.collect(ctx, s, fn); err != nil {
		return err
	}
	if s.queue.Len() > 0 {
		err := d.run(ctx, outer, s.queue.QueuedQueries[0].SQL, func(conn *pgx.Conn) error {
			return conn.SendBatch(ctx, &s.queue).Close()
		})
		if err != nil {
			return err
		}
	}
	s.succeed()
	return nil
}

// EndBatch lets read make one call of Query, as the last act of a [DB.Batch]
// function. The query travels with the batch and sees its writes, and the rows'
// error is also the batch's. Outside a batch it only calls read.
func (d *DB) EndBatch(ctx context.Context, read func(context.Context) error) error {
	if s := d.scope(ctx); s != nil && s.queueing {
		s.ending = true
	}
	return read(ctx)
}

// sendEnding sends a batch's queue with a query behind it.
func (d *DB) sendEnding(ctx context.Context, s *scope, sql string, args []any) (pgx.Rows, error) {
	s.ended.Store(true)
	queue := s.queue
	s.queue = pgx.Batch{}
	queue.Queue(sql, args...)
	x, err := d.begin(ctx, s.parent, queue.QueuedQueries[0].SQL)
	if err != nil {
		return nil, err
	}
	results := x.conn.Conn().SendBatch(ctx, &queue)
	for range queue.Len() - 1 {
		_, _ = results.Exec() // the first error is returned again below
	}
	inner, err := results.Query()
	return x.open(ctx, &rows{Rows: inner, batch: results}, err)
}

func (d *DB) collect(ctx context.Context, s *scope, fn func(context.Context) error) error {
	defer s.ended.Store(true)
	s.queue.QueuedQueries = make([]*pgx.QueuedQuery, 0, usualBatch)
	return fn(context.WithValue(ctx, scopeKey{d}, s))
}
