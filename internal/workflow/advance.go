package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
)

// step is one advance of a workflow. It decides outside any transaction, where
// files are written and access is checked, and then commits in one.
type step struct {
	*Engine
	workflow workflows.Workflow
	owner    conversations.Conversation
	nodes    []workflows.Node
	index    map[string]int

	// room is how many more calls the owner can open. refusal is why it has no planner.
	room    int
	planner *delegation.Planner
	refusal error
	// details holds what has been read of nodes that start, and of their dependencies.
	details map[string]workflows.Detail

	// outputs has an entry for each node that this step changes.
	outputs map[string]workflows.Output
	asks    []ask
	starts  []start
}

type start struct {
	node *workflows.Node
	plan delegation.Plan
}

// advance takes the results that have come, skips what can no longer run,
// starts what is ready, and ends the run when nothing is left.
func (e *Engine) advance(ctx context.Context, id string) error {
	s := &step{Engine: e, index: map[string]int{}, outputs: map[string]workflows.Output{}, details: map[string]workflows.Detail{}}
	var ended []delegations.Call
	err := e.Store.DB.Together(ctx,
		db.Into(&s.workflow, e.Store.Workflows.Get, id), db.Into(&s.owner, e.Store.Conversations.OfWorkflow, id), db.Into(&ended, e.Store.Delegations.Untaken, id))
	if err == nil && s.workflow.Status == delegations.Running {
		err = s.take(ctx, ended)
	}
	// What needs an offline computer is left to a later sweep.
	if errors.Is(err, remote.ErrOffline) || errors.Is(err, workflows.ErrNotFound) || errors.Is(err, conversations.ErrNotFound) {
		return nil
	}
	return err
}

func (s *step) take(ctx context.Context, ended []delegations.Call) error {
	// Results wait for the disk, and meanwhile the rest is read.
	var reading errgroup.Group
	reading.Go(func() error { return s.read(ctx, ended) })
	results, err := s.publishResults(ctx, ended)
	if err := errors.Join(err, reading.Wait()); err != nil {
		return err
	}
	s.apply(results)
	if err := s.prepareReady(ctx); err != nil {
		return err
	}
	s.skipBlocked()
	if len(s.outputs)+len(s.starts) == 0 && !s.over() {
		return nil
	}
	return s.Store.DB.Tx(ctx, s.commit)
}

func (s *step) set(node *workflows.Node, status workflows.NodeStatus, failure string) {
	node.Status, node.Failure, s.outputs[node.ID] = status, failure, workflows.Output{}
}

// ready returns the nodes that only lack a start, or an approval.
func (s *step) ready() (ready []*workflows.Node) {
	unfinished := func(dep string) bool { return s.nodes[s.index[dep]].Status != workflows.Done }
	for i := range s.nodes {
		node := &s.nodes[i]
		if unstarted(*node) && !slices.ContainsFunc(node.Deps, unfinished) {
			ready = append(ready, node)
		}
	}
	return ready
}

// prepareReady checks the ready nodes against the conversation's access as it is
// now. Those beyond the delegation limit stay as they are.
func (s *step) prepareReady(ctx context.Context) error {
	for _, node := range s.ready() {
		err := s.refusal
		if err == nil {
			err = s.prepare(ctx, node)
		}
		if refused := fault.From(err); refused != nil && !errors.Is(err, remote.ErrOffline) {
			s.set(node, workflows.Error, refused.Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *step) prepare(ctx context.Context, node *workflows.Node) error {
	if node.Approval {
		if approved, err := s.approved(ctx, node); !approved {
			return err
		}
	}
	if len(s.starts) >= s.room {
		return nil
	}
	if err := s.readDetails(ctx, node); err != nil {
		return err
	}
	plan, err := s.planner.Plan(ctx, s.details[node.ID].Spec.Task)
	if err != nil {
		return err
	}
	for _, dep := range node.Deps {
		output, fresh := s.outputs[dep]
		if !fresh {
			output = s.details[dep].Output
		}
		plan.Text += describeDependency(dep, output)
	}
	if slices.ContainsFunc(s.nodes, func(n workflows.Node) bool { return slices.Contains(n.Deps, node.ID) }) {
		plan.Text += handoverRequest
	}
	s.starts = append(s.starts, start{node, plan})
	return nil
}

// skipBlocked skips all that depends on a failure, however indirectly.
func (s *step) skipBlocked() {
	for again := true; again; {
		again = false
		for i := range s.nodes {
			node := &s.nodes[i]
			for _, dep := range node.Deps {
				if status := s.nodes[s.index[dep]].Status; node.Status == workflows.Pending && (status == workflows.Error || status == workflows.Skipped) {
					s.set(node, workflows.Skipped, fmt.Sprintf("%q did not finish", dep))
					again = true
				}
			}
		}
	}
}

func (s *step) over() bool { return !slices.ContainsFunc(s.nodes, unfinished) }

func unstarted(node workflows.Node) bool {
	return node.Status == workflows.Pending || node.Status == workflows.Waiting
}

func unfinished(node workflows.Node) bool { return unstarted(node) || node.Status == workflows.Running }

func (s *step) commit(ctx context.Context) error {
	var owner conversations.Conversation
	var taken bool
	// The room is read again, since a turn may have taken some.
	err := s.Store.DB.Together(ctx,
		db.Into(&owner, s.Store.Conversations.Lock, s.owner.ID), db.Into(&taken, s.Store.Workflows.TakeStep, s.workflow), db.Into(&s.room, s.agents.Room, s.owner))
	if err != nil || !taken {
		return err
	}
	s.starts = s.starts[:max(0, min(s.room, len(s.starts)))]
	plans := make([]delegation.Plan, len(s.starts))
	for i, next := range s.starts {
		plans[i] = next.plan
	}
	past, err := s.agents.Past(ctx, owner, plans...)
	if err != nil {
		return err
	}
	err = s.Store.DB.Batch(ctx, func(ctx context.Context) error {
		err := s.launch(ctx, owner, past)
		for id, output := range s.outputs {
			err = errors.Join(err, s.Store.Workflows.SetNode(ctx, s.workflow, s.nodes[s.index[id]], output))
		}
		for _, a := range s.asks {
			err = errors.Join(err, s.Store.Waits.Open(ctx, a.key, a.request))
		}
		return err
	})
	s.Store.DB.AfterCommit(ctx, func() { s.agents.Turns.Announce(owner) })
	if err != nil || !s.over() {
		return err
	}
	// Nodes may have been added since this step read them.
	nodes, err := s.Store.Workflows.Nodes(ctx, s.workflow.ID)
	if err != nil || slices.ContainsFunc(nodes, unfinished) {
		return err
	}
	status := delegations.Done
	if slices.ContainsFunc(nodes, func(n workflows.Node) bool { return n.Status != workflows.Done }) {
		status = delegations.Error
	}
	return s.finish(ctx, owner, s.workflow, nodes, status, false)
}

func (s *step) launch(ctx context.Context, owner conversations.Conversation, past []journal.Entry) error {
	for _, next := range s.starts {
		call, err := s.agents.Launch(ctx, owner, next.plan, delegation.Launch{
			Name: next.node.ID, Unattended: s.workflow.Unattended, Past: past, ForkSeq: s.workflow.ForkSeq, WorkflowID: s.workflow.ID,
		})
		if err != nil {
			return err
		}
		s.set(next.node, workflows.Running, "")
		next.node.ChildID, next.node.CallID = call.ChildID, call.ID
	}
	return nil
}
