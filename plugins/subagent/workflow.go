package subagent

import (
	"context"
	_ "embed"
	"errors"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed workflow.md
var workflowDescription string

const maxFileBytes = 3 << 20

func workflowTools() []sdk.Tool {
	return []sdk.Tool{
		sdk.NewTool(acts("WorkflowStart", workflowDescription), startWorkflow),
		sdk.NewTool(acts("WorkflowAddNodes", "Add nodes to a running workflow."), addNodes),
		sdk.NewTool(looks("WorkflowStatus", "Show a workflow's nodes."), status),
		sdk.NewTool(acts("WorkflowResume", "Run the unfinished nodes of a failed or stopped workflow."), resume),
		sdk.NewTool(acts("WorkflowStop", "Stop a workflow and its sub-agents."), stopWorkflow),
	}
}

type startInput struct {
	Nodes      []sdk.Node `json:"nodes,omitempty"`
	NodesFile  string     `json:"nodesFile,omitempty"`
	Title      string     `json:"title,omitempty"`
	Background *bool      `json:"background,omitempty"`
}

func (in startInput) Validate() error {
	if (len(in.Nodes) == 0) == (in.NodesFile == "") {
		return errors.New("give either nodes or nodesFile")
	}
	return nil
}

func (in startInput) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRead} }

func startWorkflow(ctx context.Context, call sdk.Call, in startInput) (sdk.Result, error) {
	graph := sdk.Graph{Title: in.Title, Nodes: in.Nodes}
	if in.NodesFile != "" {
		graph.Nodes, graph.File = nil, func() ([]byte, error) { return call.Executor().ReadFile(ctx, in.NodesFile, maxFileBytes) }
	}
	handle, err := call.Workflows().Start(ctx, graph, inForeground(in.Background))
	return report(handle, err, "The workflow is running in the background. Its summary will arrive as an event.")
}

type workflowInput struct {
	unasked
	WorkflowID string `json:"workflowId"`
}

type addInput struct {
	unasked
	WorkflowID string     `json:"workflowId"`
	Nodes      []sdk.Node `json:"nodes"`
}

func addNodes(ctx context.Context, call sdk.Call, in addInput) (sdk.Result, error) {
	return sdk.Result{Text: "The nodes are added."}, call.Workflows().AddNodes(ctx, in.WorkflowID, in.Nodes)
}

func status(ctx context.Context, call sdk.Call, in workflowInput) (sdk.Result, error) {
	text, err := call.Workflows().Status(ctx, in.WorkflowID)
	return sdk.Result{Text: text}, err
}

func resume(ctx context.Context, call sdk.Call, in workflowInput) (sdk.Result, error) {
	return sdk.Result{Text: "The workflow is running again. Its summary will arrive as an event."}, call.Workflows().Resume(ctx, in.WorkflowID)
}

func stopWorkflow(ctx context.Context, call sdk.Call, in workflowInput) (sdk.Result, error) {
	return sdk.Result{Text: "The workflow is stopped."}, call.Workflows().Stop(ctx, in.WorkflowID)
}
