package store_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/usage"
)

func TestLedgersCountAReceiptOnceAndOutliveItsConversation(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	var writers sync.WaitGroup
	for n := range 40 {
		receipt := usage.Receipt{ID: fmt.Sprint(n % 20), Lineage: []string{id}, Model: fmt.Sprint(n % 2), Usage: journal.Usage{Input: 3}}
		if n%20 > 0 {
			receipt.Usage.Cost = new(int64(7))
		}
		writers.Go(func() { assert.NoError(t, f.Usage.Record(f.ctx, receipt)) })
	}
	writers.Wait()

	totals, err := f.Usage.OfConversations(f.ctx, []string{id})
	require.NoError(t, err)
	assert.Equal(t, usage.Totals{Requests: 20, Unpriced: 1, Input: 60, Cost: 19 * 7}, totals[id].Totals)
	require.NoError(t, f.Conversations.Delete(f.ctx, id))
	assert.Zero(t, f.number("SELECT count(*) FROM usage_by_conversation"))
	for _, table := range []string{"usage_receipts", "usage_by_provider", "usage_by_origin"} {
		assert.EqualValues(t, 19*7, f.number("SELECT sum(cost)::bigint FROM "+table), table)
	}
}
