package db

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"
)

var errOneStatement = errors.New("a step that is sent together with others makes one statement")

// Together runs steps that each make one statement and nothing else, and sends
// those in one round trip, in order. As the first act of a transaction it also carries the BEGIN.
// Outside one they commit together. It returns the error of the first statement
// that fails, and otherwise that of the first step.
func (d *DB) Together(ctx context.Context, steps ...func(context.Context) error) error {
	outer := d.scope(ctx)
	var queue pgx.Batch
	if outer != nil && outer.unbegun && !outer.ended.Load() {
		outer.unbegun = false
		for sql := range strings.SplitSeq(outer.mode.begin, "; ") {
			queue.Queue(sql)
		}
	}
	opening := queue.Len()

	// Each step is a coroutine, which rests from its statement until the results are here.
	var results pgx.BatchResults
	errs, resume := make([]error, len(steps)), make([]func() (struct{}, bool), len(steps))
	for i, step := range steps {
		next, stop := iter.Pull(func(rest func(struct{}) bool) {
			s := new(scope)
			s.send = func(sql string, args []any) (pgx.BatchResults, error) {
				if s.ended.Swap(true) {
					return nil, errOneStatement
				} else if queue.Queue(sql, args...); !rest(struct{}{}) {
					return nil, ErrTxDone
				}
				return results, nil
			}
			errs[i] = step(context.WithValue(ctx, scopeKey{d}, s))
			s.ended.Store(true)
		})
		defer stop()
		resume[i] = next
		next()
	}
	if queue.Len() == 0 {
		return cmp.Or(errs...)
	}
	err := d.run(ctx, outer, queue.QueuedQueries[queue.Len()-1].SQL, func(conn *pgx.Conn) error {
		results = conn.SendBatch(ctx, &queue)
		for range opening {
			_, _ = results.Exec() // the first error is returned again below
		}
		for _, next := range resume {
			next()
		}
		return results.Close()
	})
	if err != nil && opening > 0 {
		outer.ended.Store(true) // it may not have begun, and what follows would then commit by itself
	}
	return cmp.Or(err, cmp.Or(errs...))
}

// Into makes a step for [DB.Together] of a repository's method.
func Into[A, T any](value *T, read func(context.Context, A) (T, error), argument A) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*value, err = read(ctx, argument)
		return err
	}
}
