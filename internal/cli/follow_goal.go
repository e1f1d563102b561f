package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/elowend/elowen/internal/api/contract"
)

// goalWork is a goal, until it is done or paused.
type goalWork struct {
	*turnWork
	goal contract.GoalChange
}

func (g goalWork) begin(ctx context.Context) error {
	var now contract.Conversation
	if g.begun { // an earlier try may have set it, and another would start its budget anew
		if err := g.call(ctx, http.MethodGet, g.path, nil, &now); err != nil || (now.Goal != nil && now.Goal.Text == *g.goal.Text) {
			return err
		}
	}
	return g.call(ctx, http.MethodPut, g.path+"/goal", g.goal, nil)
}

func (g goalWork) onState(ctx context.Context, state contract.State) (over bool, err error) {
	if over, err = g.turnWork.onState(ctx, state); !over {
		return false, err
	}
	switch goal := state.Conversation.Goal; {
	case goal == nil:
		g.failure = fmt.Errorf("the goal of the conversation %s was removed", state.Conversation.ID)
	case goal.Status == "active":
		return false, nil
	case goal.Status != "done":
		g.failure = fmt.Errorf("the goal is %s. %s", goal.Status, goal.Note)
	}
	return true, nil
}
