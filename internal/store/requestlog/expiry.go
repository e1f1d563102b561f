package requestlog

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store/batch"
	"github.com/elowend/elowen/internal/store/requestlog/internal/query"
)

// Stored returns how many requests all logs hold, and their exact size before compression.
func (s *Store) Stored(ctx context.Context) (requests, bytes int64, err error) {
	row, err := s.q.Stored(ctx)
	return row.Requests, row.Bytes, err
}

// CountOlder returns how many requests are older than an age.
func (s *Store) CountOlder(ctx context.Context, age time.Duration) (int64, error) {
	return s.q.CountExpired(ctx, age.Seconds())
}

// Due returns the next logs, by id, in which [Store.Expire] may have work.
func (s *Store) Due(ctx context.Context, age time.Duration, after string) ([]string, error) {
	return s.q.Due(ctx, query.DueParams{After: after, AgeSeconds: age.Seconds(), MaxRows: batch.Rows})
}

// Expire deletes a log's requests that are older than an age, and then the segments
// that no other has. Each batch is a transaction, and leaves the rest readable.
// Only one call at a time may work on a log.
func (s *Store) Expire(ctx context.Context, log string, age time.Duration) (requests int64, err error) {
	for dropped := 1; dropped > 0 && err == nil; {
		err = s.db.Tx(ctx, func(ctx context.Context) (err error) {
			dropped, err = s.dropRequests(ctx, log, age)
			return err
		})
		if err == nil {
			requests += int64(dropped)
		}
	}
	for after := []byte{}; after != nil && err == nil; {
		err = s.db.Tx(ctx, func(ctx context.Context) (err error) {
			after, err = s.dropSegments(ctx, log, after)
			return err
		})
	}
	if db.IsNoRows(err) { // it was deleted meanwhile
		err = nil
	}
	return requests, err
}

// lock keeps a log's writers out, and says whether a turn is under way that has its chain in memory.
func (s *Store) lock(ctx context.Context, log string) (bounds query.LockRow, running bool, err error) {
	owned, err := s.q.LockConversation(ctx, log)
	if err == nil {
		bounds, err = s.q.Lock(ctx, log)
	}
	return bounds, slices.Contains(owned, true), err
}

func (s *Store) dropRequests(ctx context.Context, log string, age time.Duration) (int, error) {
	bounds, running, err := s.lock(ctx, log)
	if err != nil {
		return 0, err
	}
	oldest, err := s.q.Oldest(ctx, query.OldestParams{LogID: log, AgeSeconds: age.Seconds(), MaxRows: batch.Rows + 1})
	expired := oldest
	// A running turn's next request will build on the last.
	if i := slices.IndexFunc(oldest, func(r query.OldestRow) bool { return !r.Expired || (running && r.Number == bounds.LastNumber) }); i >= 0 {
		expired = oldest[:i]
	}
	if err != nil || len(expired) == 0 {
		return 0, err
	}
	expired = batch.First(expired, func(r query.OldestRow) int64 { return r.Size })
	upto := bounds.LastNumber
	if len(oldest) > len(expired) {
		upto = oldest[len(expired)].Number - 1
	}
	if upto == bounds.LastNumber {
		err = s.q.VoidCaches(ctx, log)
	} else {
		err = s.makeWhole(ctx, log, upto+1)
	}
	if err != nil {
		return 0, err
	}
	return len(expired), s.q.DropRequests(ctx, query.DropRequestsParams{LogID: log, Upto: upto})
}

// makeWhole has a request list all of its segments, so that those before it can go.
func (s *Store) makeWhole(ctx context.Context, log string, number int64) error {
	chain, err := s.chainAt(ctx, log, number)
	if errors.Is(err, ErrBroken) { // it stays so, and must not keep the log from expiring
		return nil
	} else if err != nil {
		return err
	}
	return s.q.MakeWhole(ctx, query.MakeWholeParams{LogID: log, Number: number, Added: joined(chain.links)})
}

// dropSegments looks at a batch of segments, and returns the hash to go on after, or
// nil. A segment is in use if the first request lists it, or a later one added it.
func (s *Store) dropSegments(ctx context.Context, log string, after []byte) (next []byte, err error) {
	bounds, _, err := s.lock(ctx, log)
	if err != nil {
		return nil, err
	}
	first, err := s.q.FirstHashes(ctx, log)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for segment := range slices.Chunk(slices.Concat(first...), sha256.Size) {
		listed[string(segment)] = true
	}
	rows, err := s.q.SegmentsAfter(ctx, query.SegmentsAfterParams{LogID: log, After: after, MaxRows: batch.Rows})
	if err != nil {
		return nil, err
	}
	var unused [][]byte
	for _, row := range batch.First(rows, func(r query.SegmentsAfterRow) int64 { return r.Size }) {
		if next = row.Hash; row.AddedBy < bounds.FirstNumber && !listed[string(row.Hash)] {
			unused = append(unused, row.Hash)
		}
	}
	return next, s.q.DropSegments(ctx, query.DropSegmentsParams{LogID: log, Hashes: unused, Untidy: next != nil})
}
