package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/goal"
	"github.com/elowend/elowen/internal/store/cards"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/goals"
	"github.com/elowend/elowen/plugins/sdk"
)

func (s *Server) goalRoutes() {
	handle(s, route{id: "setGoal", pattern: "PUT /conversations/{id}/goal", summary: "Set a new goal"}, s.writeGoal((*goal.Service).Set))
	handle(s, route{id: "changeGoal", pattern: "PATCH /conversations/{id}/goal", summary: "Change, pause or resume the goal"}, s.writeGoal((*goal.Service).Change))
	handle(s, route{id: "removeGoal", pattern: "DELETE /conversations/{id}/goal", summary: "Remove the goal"}, s.removeGoal)
}

type goalWrite func(*goal.Service, context.Context, string, goal.Change) (goals.Goal, error)

func (s *Server) writeGoal(write goalWrite) func(context.Context, *byIDWith[contract.GoalChange]) (*body[contract.Goal], error) {
	return func(ctx context.Context, in *byIDWith[contract.GoalChange]) (*body[contract.Goal], error) {
		c, err := s.own(ctx, in.ID)
		if err != nil {
			return nil, err
		}
		want := in.Body
		g, err := write(s.Goals, ctx, c.ID, goal.Change{
			Text: want.Text, Status: (*goals.Status)(want.Status), Subgoals: want.Subgoals, MaxTurns: want.MaxTurns, MaxCost: want.MaxCost,
		})
		return reply(viewGoal(g), err)
	}
}

func (s *Server) removeGoal(ctx context.Context, in *byID) (*none, error) {
	c, err := s.own(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, s.Goals.Remove(ctx, c.ID)
}

// goalsOf takes one query, or none.
func (s *Server) goalsOf(ctx context.Context, list []conversations.Conversation) (map[string]*contract.Goal, error) {
	var ids []string
	for _, c := range list {
		if c.HadGoal {
			ids = append(ids, c.ID)
		}
	}
	views := map[string]*contract.Goal{}
	if len(ids) == 0 {
		return views, nil
	}
	found, err := s.Store.Goals.Of(ctx, ids)
	for id, g := range found {
		views[id] = new(viewGoal(g))
	}
	return views, err
}

func viewGoal(g goals.Goal) contract.Goal {
	view := contract.Goal{
		Text: g.Text, Status: string(g.Status), Note: g.Note, Subgoals: append([]sdk.Subgoal{}, g.Subgoals...),
		Turns: g.Turns, MaxTurns: g.MaxTurns, MaxCost: g.MaxCost,
	}
	if !g.Unpriced {
		view.Cost = &g.Cost
	}
	return view
}

func (s *Server) cardsOf(ctx context.Context, c conversations.Conversation) ([]contract.ShownCard, error) {
	if !c.HadCard {
		return nil, nil
	}
	shown, err := s.Store.Cards.List(ctx, c.ID)
	return mapped(shown, func(card cards.Card) contract.ShownCard { return contract.ShownCard(card) }), err
}

func modeOf(c conversations.Conversation) string {
	if c.PlanMode {
		return contract.ModePlan
	}
	return contract.ModeBuild
}

func planModeOf(mode *string) *bool {
	if mode == nil {
		return nil
	}
	return new(*mode == contract.ModePlan)
}
