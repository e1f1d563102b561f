package api

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/conversations"
)

type conversationPage struct {
	Limit   int      `query:"limit" default:"50" minimum:"1" maximum:"500"`
	Cursor  string   `query:"cursor"`
	WorkDir string   `query:"workDir" doc:"Only those in this directory."`
	Pinned  bool     `query:"pinned" doc:"Only those that are pinned."`
	Status  []string `query:"status" enum:"idle,working,waiting,failed" doc:"Only those with one of these, separated by commas."`
	Scope   string   `query:"scope" doc:"instance, for administrators, lists every account's, most tokens first. Any other is your own."`
}

// listConversations makes the same few queries for a page of any length. A cursor
// is the last item's time, or its tokens, and its id.
func (s *Server) listConversations(ctx context.Context, in *conversationPage) (*body[contract.List[contract.ListedConversation]], error) {
	who, everyones := callerOf(ctx), in.Scope == "instance"
	if everyones && !who.Admin {
		return nil, errNotAdmin
	}
	page := conversations.Page{AccountID: who.AccountID, WorkDir: in.WorkDir, PinnedOnly: in.Pinned, Statuses: in.Status, Limit: in.Limit + 1}
	var before int64
	if in.Cursor != "" {
		rank, id, _ := strings.Cut(in.Cursor, "-")
		number, err := strconv.ParseUint(rank, 10, 57) // within the years that PostgreSQL has
		if err != nil || id == "" {
			return nil, errBadCursor
		}
		before = int64(number)
		page.BeforeAt, page.BeforeID = time.UnixMicro(before), id
	}
	var list contract.List[contract.ListedConversation]
	var found []conversations.Conversation
	err := s.snapshot(ctx, func(ctx context.Context) (err error) {
		if everyones {
			found, err = s.Store.Conversations.ByTokens(ctx, page, before)
		} else {
			found, err = s.Store.Conversations.List(ctx, page)
		}
		if err == nil {
			list.Items, err = s.viewListed(ctx, found[:min(len(found), in.Limit)])
		}
		return err
	})
	if err == nil && len(found) > in.Limit {
		last := list.Items[in.Limit-1]
		rank := last.ActiveAt.UnixMicro()
		if everyones {
			rank = last.SinceReset.Tokens
		}
		list.Next = new(strconv.FormatInt(rank, 10) + "-" + last.ID)
	}
	return reply(list, err)
}

func (s *Server) viewListed(ctx context.Context, list []conversations.Conversation) ([]contract.ListedConversation, error) {
	views, err := s.viewConversations(ctx, list...)
	if err != nil {
		return nil, err
	}
	summaries, err := s.Store.Conversations.Summaries(ctx, mapped(list, func(c conversations.Conversation) string { return c.ID }))
	return mapped(views, func(view contract.Conversation) contract.ListedConversation {
		summary := summaries[view.ID]
		if summary.Owner != callerOf(ctx).Username { // an administrator opens no conversation
			view.Processes, view.Failure = []contract.Process{}, ""
		}
		listed := contract.ListedConversation{
			Conversation: view, Owner: summary.Owner, SinceReset: contract.Spent{Tokens: summary.Tokens},
			OpenWaits: int(summary.OpenWaits), PlanSubmitted: summary.PlanSubmitted, RecoveringWorkflows: int(summary.RecoveringWorkflows),
		}
		if !summary.Unpriced {
			listed.SinceReset.Cost = &summary.Cost
		}
		return listed
	}), err
}
