package api

import (
	"context"
	"strconv"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/conversation"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/internal/turn"
)

func (s *Server) historyRoutes() {
	const message = "/conversations/{id}/messages/{message}"
	handle(s, route{id: "forkConversation", pattern: "POST /conversations/{id}/fork", summary: "Go on in a copy of a conversation", status: created}, s.fork)
	handle(s, route{id: "clearConversation", pattern: "POST /conversations/{id}/clear", summary: "Empty a conversation"}, s.clear)
	handle(s, route{id: "retryTurn", pattern: "POST /conversations/{id}/retry", summary: "Go on with a turn that failed", status: accepted}, s.retry)
	handle(s, route{id: "listChangedFiles", pattern: "GET " + message + "/changes", summary: "List the files that a rewind could restore"}, s.listChangedFiles)
	handle(s, route{id: "rewind", pattern: "POST " + message + "/rewind", summary: "Go back to just before a message"}, s.rewind)
	handle(s, route{id: "resend", pattern: "POST " + message + "/resend", summary: "Edit a message, and have it answered anew", status: accepted}, s.resend)
}

type byMessage struct {
	ID      string `path:"id"`
	Message int64  `path:"message" minimum:"1"`
}

type byMessageWith[T any] struct {
	ID      string `path:"id"`
	Message int64  `path:"message" minimum:"1"`
	Body    T
}

func (s *Server) ownWithAccount(ctx context.Context, id string) (c conversations.Conversation, account accounts.Account, err error) {
	if c, err = s.own(ctx, id); err == nil {
		account, err = s.account(ctx)
	}
	return c, account, err
}

func (s *Server) fork(ctx context.Context, in *byIDWith[contract.NewFork]) (*body[contract.Conversation], error) {
	c, account, err := s.ownWithAccount(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	through, err := strconv.ParseInt(in.Body.MessageID, 10, 64)
	if in.Body.MessageID != "" && (err != nil || through < 1) {
		return nil, fault.New(fault.NotFound, "message_not_found", "the conversation has no message %q", in.Body.MessageID)
	}
	if c, err = s.Conversations.Fork(ctx, account, c, through, in.Body.Title); err != nil {
		return nil, err
	}
	return reply(s.viewConversation(c, usage.Ledger{}), nil)
}

func (s *Server) clear(ctx context.Context, in *byID) (*none, error) {
	if _, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	}
	return nil, s.Conversations.Clear(ctx, in.ID)
}

func (s *Server) retry(ctx context.Context, in *byID) (*body[contract.Accepted], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	id, err := s.Conversations.Retry(ctx, c)
	return reply(contract.Accepted{ID: id}, err)
}

func (s *Server) listChangedFiles(ctx context.Context, in *byMessage) (*body[contract.List[contract.ChangedFile]], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	paths, err := s.Conversations.ChangedFiles(ctx, c, in.Message)
	return all(mapped(paths, func(path string) contract.ChangedFile { return contract.ChangedFile{Path: path} }), err)
}

func (s *Server) rewind(ctx context.Context, in *byMessageWith[contract.Rewind]) (*body[contract.Rewound], error) {
	c, account, err := s.ownWithAccount(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return viewRewound(s.Conversations.Rewind(ctx, account, c, conversation.Rewind{From: in.Message, RestoreFiles: in.Body.RestoreFiles}))
}

func (s *Server) resend(ctx context.Context, in *byMessageWith[contract.Resend]) (*body[contract.Rewound], error) {
	c, account, err := s.ownWithAccount(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	message := turn.Message{Text: in.Body.Text, ClientID: in.Body.ClientID, AttachmentIDs: in.Body.Attachments}
	return viewRewound(s.Conversations.Resend(ctx, account, c, conversation.Rewind{From: in.Message, RestoreFiles: in.Body.RestoreFiles}, message))
}

func viewRewound(done conversation.Rewound, err error) (*body[contract.Rewound], error) {
	return reply(contract.Rewound{Text: done.Text, Restored: append([]string{}, done.Restored...), InputID: done.InputID}, err)
}
