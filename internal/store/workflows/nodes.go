package workflows

import (
	"context"
	"encoding/json"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/workflows/internal/query"
	"github.com/elowend/elowen/plugins/sdk"
)

// NodeStatus says how a node stands.
type NodeStatus string

// The statuses of a node.
const (
	Pending NodeStatus = "pending"
	Waiting NodeStatus = "waiting" // for a person's approval
	Running NodeStatus = "running"
	Done    NodeStatus = "done"
	Error   NodeStatus = "error"
	Skipped NodeStatus = "skipped"
)

// Node is a node's place in the graph, and its progress.
type Node struct {
	ID       string
	Deps     []string
	Approval bool
	Status   NodeStatus
	ChildID  string
	CallID   string
	// Failure says why the status is Error or Skipped.
	Failure string
}

// Output is what a finished node leaves for others.
type Output struct {
	Handover string
	// ResultPath is the file of its whole result, and OutputPath, if any, that
	// of what its commands printed.
	ResultPath, OutputPath string
}

// Detail is the bulky part of a node.
type Detail struct {
	Spec sdk.Node
	Output
}

// AddNode adds a pending node.
func (s *Store) AddNode(ctx context.Context, workflowID string, position int, node sdk.Node) error {
	spec, err := json.Marshal(node)
	if err != nil {
		return err
	}
	return s.q.AddNode(ctx, query.AddNodeParams{
		WorkflowID: workflowID, ID: node.ID, Position: int32(position), Deps: append([]string{}, node.Deps...), Approval: node.Approval, Spec: string(spec),
	})
}

// Nodes returns a workflow's nodes in the order in which they were added.
func (s *Store) Nodes(ctx context.Context, workflowID string) ([]Node, error) {
	rows, err := s.q.Nodes(ctx, workflowID)
	nodes := make([]Node, len(rows))
	for i, r := range rows {
		nodes[i] = Node{
			ID: r.ID, Deps: r.Deps, Approval: r.Approval, Status: NodeStatus(r.Status),
			ChildID: r.ChildID, CallID: r.CallID, Failure: r.Failure,
		}
	}
	return nodes, err
}

// Details returns the details of some nodes, by id.
func (s *Store) Details(ctx context.Context, workflowID string, ids []string) (map[string]Detail, error) {
	rows, err := s.q.Details(ctx, query.DetailsParams{WorkflowID: workflowID, Ids: ids})
	details := make(map[string]Detail, len(rows))
	for _, r := range rows {
		detail := Detail{Output: Output{Handover: r.Note, ResultPath: r.ResultPath, OutputPath: r.OutputPath}}
		if err := json.Unmarshal(r.Spec, &detail.Spec); err != nil {
			return nil, err
		}
		details[r.ID] = detail
	}
	return details, err
}

// SetNode stores a node's progress, unless the workflow has been resumed since.
func (s *Store) SetNode(ctx context.Context, w Workflow, node Node, output Output) error {
	note := output.Handover
	if node.Status != Done {
		note = node.Failure
	}
	return s.q.SetNode(ctx, query.SetNodeParams{
		WorkflowID: w.ID, Generation: int32(w.Generation), ID: node.ID, Status: string(node.Status), ChildID: node.ChildID, CallID: node.CallID,
		Note: journal.Printable(note), ResultPath: output.ResultPath, OutputPath: output.OutputPath,
	})
}
