package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestAStaleReadingOfAWorkflowWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stale := workflows.Workflow{ID: "w", ConversationID: f.working(), Generation: 1}
	require.NoError(t, f.Workflows.Create(f.ctx, stale))
	require.NoError(t, f.Workflows.AddNode(f.ctx, stale.ID, 0, sdk.Node{ID: "a"}))
	takes := func(w workflows.Workflow) bool {
		taken, err := f.Workflows.TakeStep(f.ctx, w)
		require.NoError(t, err)
		return taken
	}
	assert.True(t, takes(stale))
	assert.False(t, takes(stale), "it has advanced")
	stale.Steps++
	require.NoError(t, f.Workflows.End(f.ctx, stale, delegations.Error))
	assert.False(t, takes(stale), "it has ended")
	for _, first := range []bool{true, false} {
		resumed, err := f.Workflows.Resume(f.ctx, stale)
		require.NoError(t, err)
		assert.Equal(t, first, resumed)
	}
	assert.False(t, takes(stale), "it is in another run")

	require.NoError(t, f.Workflows.SetNode(f.ctx, stale, workflows.Node{ID: "a", Status: workflows.Done}, workflows.Output{}))
	require.NoError(t, f.Workflows.End(f.ctx, stale, delegations.Done))
	assert.EqualValues(t, 1, f.number("SELECT count(*) FROM workflows w, workflow_nodes n WHERE w.status = 'running' AND n.status = 'pending'"))
}
