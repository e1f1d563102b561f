package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/attachments"
	"github.com/elowend/elowen/internal/turn"
)

func (s *Server) uploadRoutes() {
	const one = "/conversations/{id}/uploads/{upload}"
	handle(s, route{id: "beginUpload", pattern: "POST /conversations/{id}/uploads", summary: "Begin an upload that can be resumed", status: created}, s.beginUpload)
	handle(s, route{id: "getUpload", pattern: "GET " + one, summary: "Show how far an upload has come"}, s.getUpload)
	handle(s, route{id: "resumeUpload", pattern: "PATCH " + one, summary: "Send a part of an upload", upload: true}, s.resumeUpload)
}

func (s *Server) beginUpload(ctx context.Context, in *byIDWith[contract.NewUpload]) (*body[contract.Upload], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	} else if c.ParentID() != "" {
		return nil, turn.ErrSubAgent
	}
	return viewUpload(s.Projects.BeginUpload(ctx, c, in.Body.Name, in.Body.Size))
}

type byUpload struct {
	ID     string `path:"id"`
	Upload string `path:"upload"`
}

func (s *Server) getUpload(ctx context.Context, in *byUpload) (*body[contract.Upload], error) {
	if _, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	}
	return viewUpload(s.Store.Attachments.Upload(ctx, in.ID, in.Upload))
}

type uploadPart struct {
	ID     string `path:"id"`
	Upload string `path:"upload"`
	Offset int64  `query:"offset" required:"true" minimum:"0" doc:"Where the part begins: at the upload's offset, or before."`
}

func (s *Server) resumeUpload(ctx context.Context, in *uploadPart) (*body[contract.Upload], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	upload, err := s.Projects.ResumeUpload(ctx, c, in.Upload, in.Offset, callerOf(ctx).request.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, problem(http.StatusBadRequest, "incomplete_upload", "the part did not arrive whole: go on from the upload's offset")
	}
	return viewUpload(upload, err)
}

func viewUpload(upload attachments.Upload, err error) (*body[contract.Upload], error) {
	view := contract.Upload{ID: upload.ID, Size: upload.Size, Offset: upload.Received}
	if upload.Complete {
		view.Attachment = new(viewAttachment(upload.Attachment))
	}
	return reply(view, err)
}
