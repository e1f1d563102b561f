package workflow

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
)

const parallelResults = 4

// result is what an ended call makes of its node.
type result struct {
	callID  string
	status  workflows.NodeStatus
	failure string
	output  workflows.Output
}

// publishResults works on several at once, since each waits for the disk.
func (s *step) publishResults(ctx context.Context, calls []delegations.Call) ([]result, error) {
	var group errgroup.Group
	group.SetLimit(parallelResults)
	results := make([]result, len(calls))
	for i, call := range calls {
		group.Go(func() (err error) {
			results[i], err = s.resultOf(ctx, call)
			return err
		})
	}
	return results, group.Wait()
}

func (s *step) resultOf(ctx context.Context, call delegations.Call) (result, error) {
	failed := result{callID: call.ID, status: workflows.Error}
	if call.Status != delegations.Done {
		failed.failure = journal.FirstRunes(call.Result, maxHandoverRunes) // the cause comes first
		return failed, nil
	}
	output, err := s.publish(ctx, call)
	if unstored, ok := errors.AsType[*publishError](err); ok {
		failed.failure = fmt.Sprintf("%v; read it with DelegateRead", unstored)
		return failed, nil
	}
	return result{callID: call.ID, status: workflows.Done, output: output}, err
}

// apply gives each result to the node that is running its call.
func (s *step) apply(results []result) {
	for _, r := range results {
		for i := range s.nodes {
			if node := &s.nodes[i]; node.CallID == r.callID && node.Status == workflows.Running {
				node.Status, node.Failure, s.outputs[node.ID] = r.status, r.failure, r.output
			}
		}
	}
}
