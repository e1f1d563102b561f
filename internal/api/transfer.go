package api

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/transfer"
)

func (s *Server) transferRoutes() {
	handle(s, route{
		id: "exportConversation", pattern: "GET /conversations/{id}/export", summary: "Download a conversation as Markdown, HTML or JSONL",
		responses: fileResponse("The file. If the export fails on the way, the connection is broken off."),
	}, s.exportConversation)
	handle(s, route{
		id: "importConversation", pattern: "POST /conversations/import", summary: "Make a conversation of a JSONL export of up to 2 GiB",
		status: created, upload: true,
	}, s.importConversation)
}

type exportQuery struct {
	ID     string `path:"id"`
	Format string `query:"format" doc:"markdown (or md, the default), html or jsonl."`
}

// watchedWriter knows whether a reply has begun.
type watchedWriter struct {
	io.Writer
	begun bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(p)
}

func (s *Server) exportConversation(ctx context.Context, in *exportQuery) (*huma.StreamResponse, error) {
	format, err := transfer.ParseFormat(in.Format)
	if err != nil {
		return nil, err
	}
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	mediaTypes := map[transfer.Format]string{transfer.Markdown: "text/markdown", transfer.HTML: "text/html", transfer.JSONL: "application/jsonl"}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		_, w := humachi.Unwrap(reply)
		w.Header().Set("Content-Type", mediaTypes[format]+"; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": transfer.FileName(c, format)}))
		w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
		out := &watchedWriter{Writer: w}
		err := s.Transfer.Export(ctx, c.ID, format, out)
		if err == nil {
			return
		}
		refusal := s.problemFor(cmp.Or(ctx.Err(), err), "exportConversation")
		if out.begun {
			panic(http.ErrAbortHandler) // a part must not look like the whole
		}
		w.Header().Del("Content-Disposition")
		writeProblem(w, refusal)
	}}, nil
}

type importQuery struct {
	ProjectID string `query:"projectId" doc:"As for a new conversation."`
	WorkDir   string `query:"workDir"`
}

func (s *Server) importConversation(ctx context.Context, in *importQuery) (*body[contract.Conversation], error) {
	request := callerOf(ctx).request
	if request.ContentLength > transfer.MaxBytes {
		return nil, transfer.ErrTooLarge
	}
	account, err := s.account(ctx)
	if err != nil {
		return nil, err
	}
	c, err := s.Transfer.Import(ctx, account, project.Place{ProjectID: in.ProjectID, WorkDir: in.WorkDir}, request.Body)
	if err != nil {
		return nil, err
	}
	return s.getConversation(ctx, &byID{c.ID})
}
