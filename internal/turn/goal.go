package turn

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/goal"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/goals"
)

// readGoal returns the goal with all spend so far, or a zero one.
func (r *run) readGoal() (goals.Goal, error) {
	return commitAndRead(r, func(ctx context.Context) (goals.Goal, error) {
		g, err := r.Store.Goals.Get(ctx, r.ID)
		if errors.Is(err, goals.ErrNotFound) {
			err = nil
		}
		return g, err
	})
}

// goalBudgetEnd ends a turn that the agent began by itself once the goal's money
// is spent. One turn can have hundreds of requests, so each asks.
func (r *run) goalBudgetEnd() (*journal.End, error) {
	if !r.state.SelfDriven || r.ParentID() != "" || (!r.HadGoal && !r.state.ForGoal) {
		return nil, nil
	}
	g, err := r.readGoal()
	// A pause lets the goal's turn go on, and must not lift its limit.
	binds := g.Status == goals.Active || (g.Status == goals.Paused && r.state.ForGoal)
	if why := goal.Overspent(g); binds && why != "" {
		return &journal.End{Outcome: journal.OutcomeStopped, Code: goal.BudgetCode, Reason: why}, nil
	}
	return nil, err
}
