package workflow

import (
	"context"
	"maps"
	"slices"

	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
)

// read gets the nodes, and what it takes to start those that the ended calls may free.
func (s *step) read(ctx context.Context, ended []delegations.Call) (err error) {
	if s.nodes, err = s.Store.Workflows.Nodes(ctx, s.workflow.ID); err != nil {
		return err
	}
	for i := range s.nodes {
		s.index[s.nodes[i].ID] = i
	}
	underWay := func(dep string) bool {
		node := s.nodes[s.index[dep]]
		return node.Status != workflows.Done && !slices.ContainsFunc(ended, func(call delegations.Call) bool { return call.ID == node.CallID })
	}
	next := slices.IndexFunc(s.nodes, func(n workflows.Node) bool { return unstarted(n) && !slices.ContainsFunc(n.Deps, underWay) })
	if next < 0 {
		return nil
	}
	s.planner, s.refusal = s.agents.PlannerOf(ctx, s.owner, startTool)
	if s.room, err = s.agents.Room(ctx, s.owner); err != nil || s.room <= 0 {
		return err
	}
	return s.readDetails(ctx, &s.nodes[next])
}

// readDetails gets a node's task and what its dependencies hand over, once a step.
func (s *step) readDetails(ctx context.Context, node *workflows.Node) error {
	if _, known := s.details[node.ID]; known {
		return nil
	}
	details, err := s.Store.Workflows.Details(ctx, s.workflow.ID, append([]string{node.ID}, node.Deps...))
	maps.Copy(s.details, details)
	return err
}
