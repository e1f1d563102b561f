package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/testkit/scripted"
	"github.com/elowend/elowen/plugins/sdk"
)

const nodeTarget = 10 // milliseconds

// measureWorkflows takes the median of several runs of each shape.
func measureWorkflows(ctx context.Context, r *rig, o options) (figures []figure, err error) {
	for _, shape := range []string{"wide", "as a chain"} {
		scaled, err := atScale(o.nodes, func(n int) (figure, error) {
			f, err := r.measureGraph(ctx, graph(n, shape != "wide"), o.rounds)
			f.name = fmt.Sprintf("A workflow of %d nodes, %s", n, shape)
			return f, err
		})
		if err != nil {
			return nil, err
		}
		figures = append(figures, scaled...)
	}
	return figures, nil
}

func (r *rig) measureGraph(ctx context.Context, nodes []sdk.Node, rounds int) (figure, error) {
	ownBefore, serverBefore, err := r.cpuSpent(ctx)
	runs := make(samples, rounds)
	for i := 0; i < rounds && err == nil; i++ {
		runs[i], err = r.timeWorkflow(ctx, nodes)
	}
	if err != nil {
		return figure{}, err
	}
	own, server, err := r.cpuSpent(ctx)
	perNode := func(cpu time.Duration) string { return rounded(1000 * cpu.Seconds() / float64(rounds*len(nodes))) }
	return figure{
		value: runs.median() / float64(len(nodes)), unit: "ms a node", target: nodeTarget,
		detail: fmt.Sprintf("CPU a node: daemon and runners %s ms, PostgreSQL %s ms", perNode(own-ownBefore), perNode(server-serverBefore)),
	}, err
}

func (r *rig) cpuSpent(ctx context.Context) (own, server time.Duration, err error) {
	postmaster, err := r.postmaster(ctx)
	if err != nil {
		return 0, 0, err
	}
	own, ownErr := familyCPU(r.daemon.Pid)
	server, err = familyCPU(postmaster)
	return own, server, errors.Join(ownErr, err)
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

// timeWorkflow runs from before the graph is posted until its summary is queued.
// A client attaches for the last node only.
func (r *rig) timeWorkflow(ctx context.Context, nodes []sdk.Node) (time.Duration, error) {
	created, err := r.converse(ctx, 1)
	if err != nil {
		return 0, err
	}
	// Equal results would share one published file.
	recording := r.model.play(len(nodes), func(scripted.Request) scripted.Response {
		return scripted.Text("Done at " + time.Now().String())
	})
	var workflow contract.Workflow
	began := time.Now()
	if err := r.api.Call(ctx, http.MethodPost, string(created[0])+"/workflows", contract.NewWorkflow{Nodes: nodes}, &workflow); err != nil {
		return 0, err
	}
	recording.awaitEnd(ctx)
	if err := r.awaitResults(ctx, created[0]); err != nil {
		return 0, err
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

func (r *rig) awaitResults(ctx context.Context, c conversation) error {
	stream, state, err := r.follow(ctx, c)
	if err != nil {
		return err
	}
	defer stream.Close()
	for err == nil && state.Conversation.PendingResults > 0 {
		var event client.Event
		if event, err = stream.Next(); err == nil && event.Name == contract.EventState {
			err = json.Unmarshal(event.Data, &state)
		}
	}
	return err
}
