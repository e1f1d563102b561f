// Package workflow runs graphs of sub-agents. The graph is in the database
// before any node starts, and one function, advance, takes it from whatever
// state it is in to the next. Recovery is that function, called again. Every
// change holds the row of the workflow's conversation.
package workflow

import (
	"context"
	"fmt"

	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
	"github.com/elowend/elowen/internal/sweep"
)

// startTool is the grant that running a workflow needs, also from a person.
const startTool = "WorkflowStart"

// Engine starts, advances, resumes and stops workflows.
type Engine struct {
	delegation.Config
	agents   *delegation.Service
	advancer *sweep.Sweeper
}

// New returns an engine that makes its children with agents.
func New(agents *delegation.Service) *Engine {
	e := &Engine{Config: agents.Config, agents: agents}
	e.advancer = sweep.New(e.Logger, e.Store.Workflows.Running, e.advance)
	return e
}

// Run advances workflows until ctx ends.
func (e *Engine) Run(ctx context.Context) { e.advancer.Run(ctx) }

// Advance hints that a workflow can go on.
func (e *Engine) Advance(id string) { e.advancer.Hint(id) }

// ResultID names the summary of one run.
func ResultID(w workflows.Workflow) string { return fmt.Sprintf("%s.%d", w.ID, w.Generation) }

// locked runs change on a running workflow, with its conversation locked. It
// does nothing if the run that w was read from is over.
func (e *Engine) locked(ctx context.Context, w workflows.Workflow, change func(context.Context, conversations.Conversation) error) error {
	return e.Store.DB.Tx(ctx, func(ctx context.Context) error {
		owner, err := e.Store.Conversations.Lock(ctx, w.ConversationID)
		if err != nil {
			return err
		}
		now, err := e.Store.Workflows.Get(ctx, w.ID)
		if err != nil || now.Status != delegations.Running || now.Generation != w.Generation {
			return err
		}
		return change(ctx, owner)
	})
}

// changed tells clients, and has the workflow advanced, after the commit.
func (e *Engine) changed(ctx context.Context, owner conversations.Conversation, w workflows.Workflow) {
	e.Store.DB.AfterCommit(ctx, func() {
		e.agents.Turns.Announce(owner)
		e.Advance(w.ID)
	})
}

// MarkWaiting shows the running nodes as waiting while their computer is offline.
func (e *Engine) MarkWaiting(ctx context.Context, w workflows.Workflow, nodes []workflows.Node) error {
	owner, err := e.Store.Conversations.Get(ctx, w.ConversationID)
	if err != nil || !e.Projects.Offline(ctx, owner.ProjectID) {
		return err
	}
	for i := range nodes {
		if nodes[i].Status == workflows.Running {
			nodes[i].Status = workflows.Waiting
		}
	}
	return nil
}
