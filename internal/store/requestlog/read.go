package requestlog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/requestlog/internal/query"
)

// Log describes a log that holds requests.
type Log struct {
	ID              string
	Requests, Bytes int64
	LastAt          time.Time
	// ConversationID and Title are empty in an account's log, and Username too in the instance's.
	ConversationID, Title, Username string
}

// LogPage selects logs, the latest written first.
type LogPage struct {
	// ConversationID is empty for all.
	ConversationID string
	// BeforeAt and BeforeID are those of the previous page's last item.
	BeforeAt time.Time
	BeforeID string
	Limit    int
}

// Request describes a logged request.
type Request struct {
	Facts
	Number int64
	At     time.Time
	// Shared is how many of its Segments it has in common with the request before.
	Segments, Shared int
	// Diverges is set if the request before had more than those.
	Diverges bool
	// Usage is nil without a receipt.
	Usage *journal.Usage
}

// Logs returns one page.
func (s *Store) Logs(ctx context.Context, page LogPage) ([]Log, error) {
	rows, err := s.q.Logs(ctx, query.LogsParams{
		ConversationID: page.ConversationID, BeforeID: page.BeforeID, MaxRows: int32(page.Limit),
		BeforeAt: cmp.Or(page.BeforeAt, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)),
	})
	logs := make([]Log, len(rows))
	for i, row := range rows {
		logs[i] = Log(row)
	}
	return logs, err
}

// Requests returns a log's requests from a number downwards. They count from 1.
func (s *Store) Requests(ctx context.Context, log string, from int64, limit int) ([]Request, error) {
	rows, err := s.q.Requests(ctx, query.RequestsParams{LogID: log, Upto: from, MaxRows: int32(limit)})
	list := make([]Request, len(rows))
	for i, r := range rows {
		list[i] = Request{
			Facts:  Facts{Inserts: r.Inserts, Size: int(r.Size), Purpose: r.Purpose, Model: r.Model, Failed: r.Failed, ReceiptID: r.ReceiptID, Seq: r.Seq},
			Number: r.Number, At: r.CreatedAt, Segments: int(r.Segments), Shared: int(r.Shared), Diverges: r.Diverges,
		}
		if r.Input != nil {
			list[i].Usage = &journal.Usage{Input: *r.Input, Output: *r.Output, CacheRead: *r.CacheRead, CacheWrite: *r.CacheWrite, Cost: r.Cost}
		}
	}
	return list, err
}

// Page selects segments of a request.
type Page struct {
	// From is the index of the first.
	From int
	// Bytes bounds their size, though the first always passes. Zero is no bound.
	Bytes int
}

// Read returns a request with a page of its segments, and verifies every hash on the way.
func (s *Store) Read(ctx context.Context, log string, number int64, page Page) (request Request, segments [][]byte, err error) {
	err = s.db.Snapshot(ctx, func(ctx context.Context) error {
		bounds, err := s.q.Bounds(ctx, log)
		if db.IsNoRows(err) || (err == nil && (number < bounds.FirstNumber || number > bounds.LastNumber)) {
			return ErrNotFound
		} else if err != nil {
			return err
		}
		chain, err := s.chainAt(ctx, log, number)
		if err != nil {
			return err
		}
		found, err := s.Requests(ctx, log, number, 1)
		if err != nil {
			return err
		}
		request = found[0]
		links, err := s.fitting(ctx, log, chain.links[min(page.From, len(chain.links)):], page.Bytes)
		if err == nil {
			segments, err = s.bodies(ctx, log, links)
		}
		return err
	})
	return request, segments, err
}

// fitting returns the first links whose bodies fit a number of bytes.
func (s *Store) fitting(ctx context.Context, log string, links []link, room int) ([]link, error) {
	if room == 0 {
		return links, nil
	}
	rows, err := s.q.Sizes(ctx, query.SizesParams{LogID: log, Hashes: hashesOf(links)})
	sizes := make(map[string]int, len(rows))
	for _, row := range rows {
		sizes[string(row.Hash)] = int(row.Size)
	}
	for i, link := range links {
		if room -= sizes[string(link.segment[:])]; room < 0 {
			return links[:max(i, 1)], err
		}
	}
	return links, err
}

func (s *Store) bodies(ctx context.Context, log string, links []link) ([][]byte, error) {
	stored, err := s.q.Segments(ctx, query.SegmentsParams{LogID: log, Hashes: hashesOf(links)})
	if err != nil {
		return nil, err
	}
	byHash := make(map[hash][]byte, len(stored))
	for _, body := range stored {
		byHash[sha256.Sum256(body)] = body
	}
	bodies := make([][]byte, len(links))
	for i, link := range links {
		var found bool
		if bodies[i], found = byHash[link.segment]; !found {
			return nil, broken("the segment %x is missing or changed", link.segment)
		}
	}
	return bodies, nil
}

func hashesOf(links []link) [][]byte {
	hashes := make([][]byte, len(links))
	for i := range links {
		hashes[i] = links[i].segment[:]
	}
	return hashes
}
