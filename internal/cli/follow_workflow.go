package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/termtext"
)

// workflowWork is one run of a workflow.
type workflowWork struct {
	*follower
	// fresh is what to start. Without it, the workflow is resumed.
	fresh *contract.NewWorkflow
	// workflow is as it was last shown.
	workflow contract.Workflow
	// resultID names this run's summary.
	resultID string
	summary  *contract.Message
}

func (w *workflowWork) begin(ctx context.Context) error {
	run, err := w.unanswered(ctx)
	switch {
	case err != nil || run.ID != "":
	case w.fresh != nil:
		err = w.call(ctx, http.MethodPost, w.path+"/workflows", w.fresh, &run)
	default:
		err = w.call(ctx, http.MethodPost, client.Route("workflows", w.workflow.ID, "resume"), contract.Resume{Generation: w.workflow.Generation}, &run)
	}
	if err != nil {
		return err
	}
	w.resultID = run.ResultID
	w.notef(bold, "%s (workflow %s)", run.Title, run.ID)
	return w.show(run)
}

// unanswered returns the run that an attempt without an answer has begun, if any.
func (w *workflowWork) unanswered(ctx context.Context) (run contract.Workflow, err error) {
	if !w.begun {
		return run, nil
	}
	all, err := fetchAll[contract.Workflow](ctx, w.app, w.path+"/workflows")
	for _, found := range all {
		if w.fresh != nil || (found.ID == w.workflow.ID && found.Generation > w.workflow.Generation) {
			run = found
		}
	}
	return run, err
}

func (w *workflowWork) stopCommand() (path, command string) {
	if w.fresh != nil { // the conversation is its own, and its id may not have come yet
		return w.path + "/stop", "conversation stop " + w.first.ID
	}
	return client.Route("workflows", w.workflow.ID, "stop"), "workflow stop " + w.workflow.ID
}

func (w *workflowWork) onEvent(event client.Event) error {
	if event.Name != contract.EventMessage {
		return nil
	}
	return client.On(event, func(m contract.Message) {
		if m.ResultID == w.resultID {
			w.summary = &m
		}
	})
}

func (w *workflowWork) onState(ctx context.Context, state contract.State) (over bool, err error) {
	var now contract.Workflow
	err = w.link().Persist(ctx, func() error { return w.call(ctx, http.MethodGet, client.Route("workflows", w.workflow.ID), nil, &now) })
	if err == nil {
		err = w.show(now)
	}
	if err != nil {
		return false, err
	}
	// The conversation can have a turn of its own, whose waits are not ours.
	w.asker.attend(ctx, slices.DeleteFunc(state.Waits, func(wait contract.Wait) bool {
		return wait.ConversationID == w.first.ID && wait.WorkflowID != now.ID
	}))
	// Such a turn can also keep the summary in the queue for as long as it waits.
	heldUp := state.Conversation.Status == "waiting" || state.Conversation.Status == "failed"
	if w.summary == nil && (now.Status == "running" || !heldUp) {
		return false, nil
	}
	switch {
	case w.asJSON:
		err = w.printWorkflow()
	case w.summary != nil:
		w.out.linef("%s", w.summary.Text)
	default:
		w.showWorkflow(now)
	}
	return err == nil, err
}

// show tells what has changed since the workflow was last shown.
func (w *workflowWork) show(now contract.Workflow) error {
	before := map[string]string{}
	for _, node := range w.workflow.Nodes {
		before[node.ID] = node.Status
	}
	changed := now.Status != w.workflow.Status
	for _, node := range now.Nodes {
		if node.Status == before[node.ID] {
			continue
		}
		switch changed = true; node.Status {
		case "pending":
		case "error", "skipped":
			w.notef(red, "  %s: %s. %s", node.ID, node.Status, shorten(journal.OneLine(node.Failure)))
		case "done":
			w.notef(green, "  %s: done", node.ID)
		default:
			w.notef(plain, "  %s: %s", node.ID, node.Status)
		}
	}
	if w.workflow = now; !changed {
		return nil
	}
	return w.printWorkflow()
}

func (w *workflowWork) printWorkflow() error {
	return w.printJSON(client.Event{Name: "workflow", Data: []byte(termtext.JSON(w.workflow))})
}

func (w *workflowWork) outcome() error {
	const advice = ": `elowen workflow resume %s` runs its unfinished nodes"
	switch w.workflow.Status {
	case "done":
		return nil
	case "stopped":
		return fmt.Errorf("the workflow was stopped"+advice, w.workflow.ID)
	}
	return fmt.Errorf("the workflow failed"+advice, w.workflow.ID)
}
