// Package inspector shows logged requests again, and explains where and why one
// stopped sharing the prefix of the one before, which is what a prompt cache needs.
package inspector

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/requestlog"
)

// The reasons that no setup entry gives.
const (
	reasonClear      = "clear"
	reasonRewind     = "rewind"
	reasonCompaction = string(journal.SetupCompaction)
	reasonFallback   = "fallback"
)

// Inspector reads the request log beside the journal.
type Inspector struct{ Store *store.Store }

// Request is a logged request.
type Request struct {
	requestlog.Request
	// Reasons are those that were recorded for one that diverges. Nil is none.
	Reasons []string
}

// Segment is one part of a request, without what was spliced in as it was sent.
type Segment struct {
	Index int
	Name  string
	Body  []byte
}

// Requests returns a log's requests from a number downwards.
func (i Inspector) Requests(ctx context.Context, log string, from int64, limit int) ([]Request, error) {
	found, err := i.Store.RequestLog.Requests(ctx, log, from, limit+1)
	list := make([]Request, min(len(found), limit))
	for n := range list {
		if list[n].Request = found[n]; found[n].Diverges && n+1 < len(found) && err == nil {
			list[n].Reasons, err = i.reasons(ctx, log, found[n+1], found[n])
		}
	}
	return list, err
}

// Request returns one request.
func (i Inspector) Request(ctx context.Context, log string, number int64) (Request, error) {
	found, err := i.Requests(ctx, log, number, 1)
	if err == nil && len(found) == 1 && found[0].Number == number {
		return found[0], nil
	} else if err == nil { // reading it tells one that has expired from one that is lost
		_, _, err = i.Store.RequestLog.Read(ctx, log, number, requestlog.Page{Bytes: 1})
	}
	return Request{}, err
}

// reasons looks at what the journal gained between two requests of a conversation.
func (i Inspector) reasons(ctx context.Context, conversationID string, before, after requestlog.Request) (reasons []string, err error) {
	note := func(reason string) {
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	between, err := i.Store.Entries.Turning(ctx, conversationID, before.Seq, after.Seq)
	for _, entry := range between {
		switch p := entry.Payload.(type) {
		case *journal.Setup:
			if p.Reason != journal.SetupStart {
				note(string(p.Reason))
			}
		case *journal.Compaction:
			note(reasonCompaction)
		case *journal.Clear:
			note(reasonClear)
		default:
			note(reasonRewind)
		}
	}
	if before.Purpose == reasonCompaction || after.Purpose == reasonCompaction {
		note(reasonCompaction)
	}
	if before.Model != after.Model && !slices.Contains(reasons, string(journal.SetupModel)) {
		note(reasonFallback)
	}
	return reasons, err
}

// Segments returns a page of a request's segments, and how many it has in all.
func (i Inspector) Segments(ctx context.Context, log string, number int64, page requestlog.Page) (segments []Segment, total int, err error) {
	request, bodies, err := i.Store.RequestLog.Read(ctx, log, number, page)
	for n, body := range bodies {
		segments = append(segments, Segment{page.From + n, SegmentName(page.From+n, request.Segments), body})
	}
	return segments, request.Segments, err
}

// Body returns the bytes that the provider was sent.
func (i Inspector) Body(ctx context.Context, log string, number int64) ([]byte, error) {
	request, segments, err := i.Store.RequestLog.Read(ctx, log, number, requestlog.Page{})
	if err != nil {
		return nil, err
	}
	var inserts []provider.Insert
	if json.Unmarshal([]byte(request.Inserts), &inserts) == nil {
		if body, err := provider.Assemble(segments, inserts); err == nil && len(body) == request.Size {
			return body, nil
		}
	}
	return nil, requestlog.ErrBroken
}

// SegmentName says what the segment at an index holds, in a request of so many.
func SegmentName(index, total int) string {
	leading := []string{"options", "tools", "system"}
	switch {
	case total == 1:
		return "body"
	case index < len(leading):
		return leading[index]
	}
	return fmt.Sprint("message ", index-len(leading)+1)
}
