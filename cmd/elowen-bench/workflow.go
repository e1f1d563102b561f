package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

const nodeTarget = 10 // milliseconds

// measureWorkflows takes the median of several runs of each shape.
func measureWorkflows(ctx context.Context, r *rig, o options) (figures []figure, err error) {
	for _, shape := range []string{"wide", "as a chain"} {
		scaled, err := atScale(o.nodes, func(n int) (figure, error) {
			var runs samples
			for range o.rounds {
				took, err := r.timeWorkflow(ctx, graph(n, shape != "wide"))
				if err != nil {
					return figure{}, err
				}
				runs = append(runs, took)
			}
			return figure{fmt.Sprintf("A workflow of %d nodes, %s", n, shape), runs.median() / float64(n), "ms a node", nodeTarget, "a run: " + runs.String()}, nil
		})
		if err != nil {
			return nil, err
		}
		figures = append(figures, scaled...)
	}
	return figures, nil
}

func graph(size int, chained bool) []sdk.Node {
	nodes := make([]sdk.Node, size)
	for i := range nodes {
		nodes[i] = sdk.Node{ID: fmt.Sprint("node-", i+1), Task: sdk.Task{Text: "Say that you are done."}}
		if chained && i > 0 {
			nodes[i].Deps = []string{nodes[i-1].ID}
		}
	}
	return nodes
}

// timeWorkflow runs from before the graph is posted until a client that watches
// the conversation has the summary.
func (r *rig) timeWorkflow(ctx context.Context, nodes []sdk.Node) (time.Duration, error) {
	created, err := r.converse(ctx, 1)
	if err != nil {
		return 0, err
	}
	stream, _, err := r.follow(ctx, created[0])
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	// Equal results would share one published file.
	recording := r.model.play(len(nodes), func(scripted.Request) scripted.Response {
		return scripted.Text("Done at " + time.Now().String())
	})
	var workflow contract.Workflow
	began := time.Now()
	if err := r.api.Call(ctx, http.MethodPost, string(created[0])+"/workflows", contract.NewWorkflow{Nodes: nodes}, &workflow); err != nil {
		return 0, err
	}
	for summarised := false; !summarised; {
		event, err := stream.Next()
		if err != nil {
			return 0, err
		}
		summarised = event.Name == contract.EventMessage
	}
	took := time.Since(began)
	if err := r.api.Call(ctx, http.MethodGet, "/workflows/"+workflow.ID, nil, &workflow); err != nil {
		return 0, err
	}
	if workflow.Status != "done" || recording.count() != len(nodes) {
		return 0, fmt.Errorf("a workflow of %d nodes is %s after %d requests", len(nodes), workflow.Status, recording.count())
	}
	return took, nil
}
