package api

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/inspector"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/requestlog"
)

// fileResponse describes a reply that is a file.
func fileResponse(description string) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {
		Description: description,
		Content:     map[string]*huma.MediaType{"*/*": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
}

func (s *Server) requestRoutes() {
	handle(s, adminRoute("listRequestLogs", "GET /requests", "List the request logs, the latest written first", 0), s.listRequestLogs)
	handle(s, adminRoute("listRequests", "GET /requests/{log}", "List a log's requests, newest first", 0), s.listRequests)
	handle(s, adminRoute("getRequest", "GET /requests/{log}/{number}", "Show where and why a request's prefix broke", 0), s.getRequest)
	handle(s, adminRoute("listRequestSegments", "GET /requests/{log}/{number}/segments", "List a request's segments", 0), s.listRequestSegments)
	whole := adminRoute("getRequestBody", "GET /requests/{log}/{number}/body", "Download a request, byte for byte", 0)
	whole.responses = fileResponse("The body that the provider was sent.")
	handle(s, whole, s.getRequestBody)
}

func (s *Server) inspector() inspector.Inspector { return inspector.Inspector{Store: s.Store} }

type requestLogPage struct {
	Limit          int    `query:"limit" default:"50" minimum:"1" maximum:"500"`
	Cursor         string `query:"cursor"`
	ConversationID string `query:"conversationId" doc:"Only the logs of this one."`
}

func (s *Server) listRequestLogs(ctx context.Context, in *requestLogPage) (*body[contract.List[contract.RequestLog]], error) {
	page := requestlog.LogPage{ConversationID: in.ConversationID, Limit: in.Limit + 1}
	if in.Cursor != "" {
		at, id, _ := strings.Cut(in.Cursor, "-")
		micros, err := strconv.ParseUint(at, 10, 57) // within the years that PostgreSQL has
		if err != nil {
			return nil, errBadCursor
		}
		page.BeforeAt, page.BeforeID = time.UnixMicro(int64(micros)), id
	}
	logs, err := s.Store.RequestLog.Logs(ctx, page)
	views := mapped(logs, func(l requestlog.Log) contract.RequestLog {
		return contract.RequestLog{
			ID: l.ID, Chores: requestlog.IsChores(l.ID), ConversationID: l.ConversationID, Title: l.Title, Username: l.Username,
			Requests: l.Requests, StoredBytes: l.Bytes, LastAt: l.LastAt.UTC(),
		}
	})
	return reply(paged(views, in.Limit, func(l contract.RequestLog) string { return fmt.Sprint(l.LastAt.UnixMicro(), "-", l.ID) }), err)
}

type requestPage struct {
	Log    string `path:"log"`
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"500"`
	Cursor string `query:"cursor"`
}

func (s *Server) listRequests(ctx context.Context, in *requestPage) (*body[contract.List[contract.LoggedRequest]], error) {
	before, err := (&page{Cursor: in.Cursor}).position()
	if err != nil {
		return nil, err
	} else if before <= 0 {
		before = math.MaxInt64
	}
	found, err := s.inspector().Requests(ctx, in.Log, before-1, in.Limit+1)
	return reply(paged(mapped(found, viewRequest), in.Limit, func(r contract.LoggedRequest) string { return strconv.FormatInt(r.Number, 10) }), err)
}

type byRequest struct {
	Log    string `path:"log"`
	Number int64  `path:"number" minimum:"1"`
}

func (s *Server) getRequest(ctx context.Context, in *byRequest) (*body[contract.LoggedRequest], error) {
	request, err := s.inspector().Request(ctx, in.Log, in.Number)
	return reply(viewRequest(request), err)
}

type segmentPage struct {
	Log      string `path:"log"`
	Number   int64  `path:"number" minimum:"1"`
	From     int    `query:"from" minimum:"0" doc:"The index to begin at, without a cursor."`
	Cursor   string `query:"cursor"`
	MaxBytes int    `query:"maxBytes" default:"262144" minimum:"1" maximum:"4194304" doc:"Bounds a page's text. A segment that is larger has a page to itself."`
}

func (s *Server) listRequestSegments(ctx context.Context, in *segmentPage) (*body[contract.List[contract.RequestSegment]], error) {
	if in.Cursor != "" {
		from, err := strconv.ParseUint(in.Cursor, 10, 31)
		if err != nil {
			return nil, errBadCursor
		}
		in.From = int(from)
	}
	segments, total, err := s.inspector().Segments(ctx, in.Log, in.Number, requestlog.Page{From: in.From, Bytes: in.MaxBytes})
	if err != nil {
		return nil, err
	}
	list := contract.List[contract.RequestSegment]{Items: mapped(segments, func(s inspector.Segment) contract.RequestSegment {
		return contract.RequestSegment{Index: s.Index, Name: s.Name, Text: string(s.Body)}
	})}
	if next := in.From + len(segments); next < total {
		list.Next = new(strconv.Itoa(next))
	}
	return reply(list, s.auditReading(ctx, in.Log, in.Number))
}

func (s *Server) getRequestBody(ctx context.Context, in *byRequest) (*huma.StreamResponse, error) {
	sent, err := s.inspector().Body(ctx, in.Log, in.Number)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		serveInert(ctx, fmt.Sprintf("request-%s-%d.json", in.Log, in.Number), opaqueType, bytes.NewReader(sent))
	}}, s.auditReading(ctx, in.Log, in.Number)
}

// auditReading comes before a request's text is shown, since that may be anyone's conversation.
func (s *Server) auditReading(ctx context.Context, log string, number int64) error {
	return s.Store.Audit.Record(ctx, "request.read", log, audit.Detail{"number": number})
}

func viewRequest(r inspector.Request) contract.LoggedRequest {
	view := contract.LoggedRequest{
		Number: r.Number, At: r.At.UTC(), Purpose: r.Purpose, Model: r.Model, Failed: r.Failed, Bytes: r.Size, Segments: r.Segments, Shared: r.Shared,
	}
	if r.Diverges {
		view.Break = &contract.PrefixBreak{Segment: inspector.SegmentName(r.Shared, r.Segments), Reasons: append([]string{}, r.Reasons...)}
	}
	if u := r.Usage; u != nil {
		view.Usage = &contract.Usage{Requests: 1, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Cost: u.Cost}
	}
	return view
}
