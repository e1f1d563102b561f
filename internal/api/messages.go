package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/store/entries"
	"github.com/elowend/elowen/internal/turn"
)

func (s *Server) messageRoutes() {
	handle(s, route{id: "sendMessage", pattern: "POST /conversations/{id}/messages", summary: "Send a message", status: accepted}, s.sendMessage)
	handle(s, route{id: "listMessages", pattern: "GET /conversations/{id}/messages", summary: "List messages, oldest first"}, s.listMessages)
	handle(s, route{
		id: "uploadAttachment", pattern: "POST /conversations/{id}/attachments", summary: "Upload a file of up to 100 MiB, to send with a message",
		status: created, upload: true,
	}, s.uploadAttachment)
}

func (s *Server) sendMessage(ctx context.Context, in *byIDWith[contract.NewMessage]) (*body[contract.Accepted], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	id, err := s.Engine.Send(ctx, c, turn.Message{Text: in.Body.Text, ClientID: in.Body.ClientID, AttachmentIDs: in.Body.Attachments})
	return reply(contract.Accepted{ID: id}, err)
}

type messagePage struct {
	ID     string `path:"id"`
	Limit  int    `query:"limit" default:"200" minimum:"1" maximum:"5000"`
	Cursor string `query:"cursor"`
}

func (s *Server) listMessages(ctx context.Context, in *messagePage) (*body[contract.List[contract.Message]], error) {
	page := entries.Range{Limit: in.Limit + 1, MessagesOnly: true}
	var err error
	if in.Cursor != "" {
		if page.After, err = strconv.ParseInt(in.Cursor, 10, 64); err != nil || page.After < 0 {
			return nil, errBadCursor
		}
	}
	if _, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	}
	found, err := s.Store.Entries.Branch(ctx, in.ID, page)
	list := contract.List[contract.Message]{Items: mapped(found[:min(len(found), in.Limit)], viewMessage)}
	if len(found) > in.Limit {
		list.Next = &list.Items[in.Limit-1].ID
	}
	return reply(list, err)
}

type upload struct {
	ID   string `path:"id"`
	Name string `query:"name" required:"true"`
}

func (s *Server) uploadAttachment(ctx context.Context, in *upload) (*body[contract.Attachment], error) {
	if c, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	} else if c.ParentID() != "" {
		return nil, turn.ErrSubAgent
	}
	request := callerOf(ctx).request
	if request.ContentLength > project.MaxUploadBytes {
		return nil, project.ErrUploadTooLarge
	}
	attachment, err := s.Projects.Attach(ctx, in.ID, in.Name, request.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, problem(http.StatusBadRequest, "incomplete_upload", "the upload did not arrive whole, and nothing of it is kept")
	}
	return reply(viewAttachment(attachment), err)
}

func viewMessage(entry journal.Entry) contract.Message {
	role, text := journal.Display(entry.Payload)
	m := contract.Message{ID: strconv.FormatInt(entry.Seq, 10), Role: string(role), Text: text, CreatedAt: entry.At.UTC()}
	switch p := entry.Payload.(type) {
	case *journal.Input:
		m.InputID, m.ClientID, m.Attachments = p.ID, p.ClientID, mapped(p.Attachments, viewAttachment)
		m.ResultID, m.About, m.IsError = p.ResultID, p.About, p.IsError
	case *journal.Reply:
		m.Reasoning, m.Model, m.Finish = journal.Printable(p.Text(journal.BlockReasoning)), p.Model, string(p.Finish)
		m.ToolCalls = mapped(p.Calls(), viewCall)
		m.Usage = &contract.Usage{
			Requests: 1, Input: p.Usage.Input, Output: p.Usage.Output, CacheRead: p.Usage.CacheRead, CacheWrite: p.Usage.CacheWrite, Cost: p.Usage.Cost,
		}
	case *journal.Result:
		m.ToolCallID, m.IsError, m.ResultID = p.CallID, p.IsError, p.ResultID
	case *journal.End:
		m.IsError = p.Outcome == journal.OutcomeFailed
	}
	return m
}

func viewCall(call journal.Call) contract.ToolCall {
	view := contract.ToolCall{ID: call.ID, Name: call.Name, Arguments: contract.Object{}}
	if object, ok := call.Object(); !ok || json.Unmarshal(object, &view.Arguments) != nil {
		view.RawArguments = call.Arguments
	}
	return view
}

func viewAttachment(a journal.Attachment) contract.Attachment {
	return contract.Attachment{ID: a.ID, Name: a.Name, MediaType: a.MediaType, Size: a.Size}
}
