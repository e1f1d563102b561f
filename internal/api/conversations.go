package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/internal/turn"
)

const defaultCore = "assistant"

var errBadCursor = fault.New(fault.Invalid, "invalid_cursor", "the cursor is not one that this list gave")

func (s *Server) conversationRoutes() {
	handle(s, route{id: "createConversation", pattern: "POST /conversations", summary: "Start a conversation", status: created}, s.createConversation)
	handle(s, route{id: "listConversations", pattern: "GET /conversations", summary: "List your conversations, latest first"}, s.listConversations)
	handle(s, route{id: "getConversation", pattern: "GET /conversations/{id}", summary: "Show a conversation"}, s.getConversation)
	handle(s, route{id: "changeConversation", pattern: "PATCH /conversations/{id}", summary: "Change a conversation"}, s.changeConversation)
	handle(s, route{id: "deleteConversation", pattern: "DELETE /conversations/{id}", summary: "Delete a conversation"}, s.deleteConversation)
	handle(s, route{id: "stopConversation", pattern: "POST /conversations/{id}/stop", summary: "End the turn and all under it"}, s.stopConversation)
}

// own returns one of the caller's conversations. Another's does not exist.
func (s *Server) own(ctx context.Context, id string) (conversations.Conversation, error) {
	c, err := s.Store.Conversations.Get(ctx, id)
	if err == nil && c.AccountID != callerOf(ctx).AccountID {
		return conversations.Conversation{}, conversations.ErrNotFound
	}
	return c, err
}

func (s *Server) createConversation(ctx context.Context, in *body[contract.NewConversation]) (*body[contract.Conversation], error) {
	who, want := callerOf(ctx), in.Body
	if want.Core = cmp.Or(want.Core, defaultCore); want.Core != defaultCore {
		return nil, fault.New(fault.Invalid, "unknown_core", "there is no core %q: the only one is %q", want.Core, defaultCore)
	}
	place, err := s.Projects.Choose(ctx, who.AccountID, who.Admin, project.Place{ProjectID: want.ProjectID, WorkDir: want.WorkDir})
	if err != nil {
		return nil, err
	}
	// The default is fixed now, so that changing it costs no conversation its cache.
	model, err := s.chooseModel(ctx, want.Model, want.ReasoningLevel)
	if err != nil && (want.Model != "" || !errors.Is(err, door.ErrNoProvider)) {
		return nil, err
	}
	c, err := s.Store.Conversations.Create(ctx, conversations.Options{
		AccountID: who.AccountID, ProjectID: place.ProjectID, WorkDir: place.WorkDir, SearchPath: want.SearchPath,
		Title: oneLine(want.Title), Model: model, ReasoningLevel: want.ReasoningLevel, Core: want.Core,
		Yolo: want.Yolo, AcceptEdits: want.AcceptEdits,
	})
	if err != nil {
		return nil, err
	}
	s.Events.Publish(events.Account(c.AccountID), events.Changed{ConversationID: c.ID})
	return reply(s.viewConversation(c, usage.Totals{}), nil)
}

// chooseModel returns the full name of a granted model that takes the reasoning level.
func (s *Server) chooseModel(ctx context.Context, name, level string) (string, error) {
	account, err := s.account(ctx)
	if err != nil {
		return "", err
	}
	target, err := s.Door.ResolveFor(ctx, account, name)
	if err != nil {
		return "", err
	}
	if levels := target.Model.ReasoningLevels; level != "" && !slices.Contains(levels, level) {
		return "", fault.New(fault.Invalid, "unknown_reasoning_level", "%s has no reasoning level %q: it has %s",
			target.Model.Ref(), level, cmp.Or(strings.Join(levels, ", "), "none"))
	}
	return target.Model.Ref(), nil
}

type conversationPage struct {
	Limit   int    `query:"limit" default:"50" minimum:"1" maximum:"500"`
	Cursor  string `query:"cursor"`
	WorkDir string `query:"workDir" doc:"Only those in this directory."`
}

func (s *Server) listConversations(ctx context.Context, in *conversationPage) (*body[contract.List[contract.Conversation]], error) {
	page := conversations.Page{AccountID: callerOf(ctx).AccountID, WorkDir: in.WorkDir, Limit: in.Limit + 1}
	if in.Cursor != "" {
		at, id, _ := strings.Cut(in.Cursor, "-")
		micros, err := strconv.ParseUint(at, 10, 57) // within the years that PostgreSQL has
		if err != nil || id == "" {
			return nil, errBadCursor
		}
		page.BeforeAt, page.BeforeID = time.UnixMicro(int64(micros)), id
	}
	var list contract.List[contract.Conversation]
	err := s.Store.DB.Snapshot(ctx, func(ctx context.Context) error {
		found, err := s.Store.Conversations.List(ctx, page)
		if err != nil {
			return err
		}
		if len(found) > in.Limit {
			found = found[:in.Limit]
			last := found[in.Limit-1]
			list.Next = new(strconv.FormatInt(last.ActiveAt.UnixMicro(), 10) + "-" + last.ID)
		}
		list.Items, err = s.viewConversations(ctx, found...)
		return err
	})
	return reply(list, err)
}

func (s *Server) getConversation(ctx context.Context, in *byID) (*body[contract.Conversation], error) {
	var view contract.Conversation
	// From one snapshot, or it could look idle and be owed nothing as a result arrives.
	err := s.Store.DB.Snapshot(ctx, func(ctx context.Context) error {
		c, err := s.own(ctx, in.ID)
		if err != nil {
			return err
		}
		views, err := s.viewConversations(ctx, c)
		view = views[0]
		return err
	})
	return reply(view, err)
}

func (s *Server) changeConversation(ctx context.Context, in *byIDWith[contract.ConversationChange]) (*body[contract.Conversation], error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	want := in.Body
	change := conversations.Change{
		Title: want.Title, Model: want.Model, ReasoningLevel: want.ReasoningLevel, SearchPath: want.SearchPath, Yolo: want.Yolo, AcceptEdits: want.AcceptEdits,
	}
	if c.ParentID() != "" && (change.Yolo != nil || change.AcceptEdits != nil) {
		return nil, fault.New(fault.Conflict, turn.ErrSubAgent.Code, "a sub-agent follows the switches of its root conversation: change them there")
	}
	if change.Title != nil {
		if *change.Title = oneLine(*change.Title); *change.Title == "" {
			return nil, fault.New(fault.Invalid, "empty_title", "a title cannot be empty")
		}
	}
	if change.Model != nil || change.ReasoningLevel != nil {
		level := cmp.Or(change.ReasoningLevel, new("")) // another model starts at its own default
		model, err := s.chooseModel(ctx, *cmp.Or(change.Model, &c.Model), *level)
		if err != nil {
			return nil, err
		}
		if change.Model = &model; model != c.Model {
			change.ReasoningLevel = level
		}
	}
	if _, err := s.Store.Conversations.Update(ctx, c.ID, change); err != nil {
		return nil, err
	}
	s.Engine.Announce(c)
	return s.getConversation(ctx, &byID{c.ID})
}

func (s *Server) deleteConversation(ctx context.Context, in *byID) (*none, error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	descendants, err := s.Store.Conversations.Descendants(ctx, c)
	if err == nil {
		err = s.Store.Conversations.Delete(ctx, c.ID)
	}
	if err != nil {
		return nil, err
	}
	s.forget(ctx, append(descendants, c)...)
	return nil, nil
}

// forget ends what deleted conversations run, and removes their files.
func (s *Server) forget(ctx context.Context, deleted ...conversations.Conversation) {
	for _, c := range deleted {
		s.Engine.Forget(ctx, c)
	}
	for _, c := range deleted {
		if err := s.Projects.RemoveFiles(c.ID); err != nil {
			s.Logger.Warn("a deleted conversation's files remain", "conversation", c.ID, "error", err)
		}
	}
}

func (s *Server) stopConversation(ctx context.Context, in *byID) (*body[contract.Conversation], error) {
	c, err := s.own(ctx, in.ID)
	if err == nil {
		err = s.Delegation.Stop(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	s.Engine.AwaitHalt(ctx, c.ID)
	return s.getConversation(ctx, in)
}

func (s *Server) viewConversations(ctx context.Context, list ...conversations.Conversation) ([]contract.Conversation, error) {
	ids := mapped(list, func(c conversations.Conversation) string { return c.ID })
	totals, err := s.Store.Usage.OfConversations(ctx, ids)
	var live map[string]int
	if err == nil {
		live, err = s.Store.Delegations.Live(ctx, ids)
	}
	return mapped(list, func(c conversations.Conversation) contract.Conversation {
		view := s.viewConversation(c, totals[c.ID])
		view.PendingResults = live[c.ID]
		return view
	}), err
}

func (s *Server) viewConversation(c conversations.Conversation, totals usage.Totals) contract.Conversation {
	view := contract.Conversation{
		ID: c.ID, ProjectID: c.ProjectID, Title: c.Title, WorkDir: c.WorkDir, Model: c.Model, ReasoningLevel: c.ReasoningLevel,
		ParentID: c.ParentID(), AgentType: c.Type, ReadOnly: delegation.ScopeOf(c).ReadOnly,
		Core: c.Core, Yolo: c.Yolo, AcceptEdits: c.AcceptEdits, Status: string(c.Status),
		Usage: contract.Usage{
			Requests: totals.Requests, Input: totals.Input, Output: totals.Output, CacheRead: totals.CacheRead, CacheWrite: totals.CacheWrite,
		},
		Processes: s.viewProcesses(c.ID), CreatedAt: c.CreatedAt.UTC(), ActiveAt: c.ActiveAt.UTC(),
	}
	if c.Status == conversations.Failed {
		view.Failure = c.Failure
	}
	if totals.Unpriced == 0 {
		view.Usage.Cost = &totals.Cost
	}
	return view
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
