package store_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/requestlog"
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

type segments []string

func (s segments) NumSegments() int     { return len(s) }
func (s segments) Segment(i int) []byte { return []byte(s[i]) }

func (f *fixture) log(id string, body segments) error {
	chain, err := f.RequestLog.Chain(f.ctx, id)
	require.NoError(f.t, err)
	return f.RequestLog.Write(f.ctx, id, chain.Extend(body, 0))
}

func TestTheRequestLogReturnsAnySequenceOfRequests(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		id := f.working()
		requests := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", "\x00\xff"}), 1, 5), 1, 4).Draw(t, "requests")
		for _, request := range requests {
			require.NoError(t, f.log(id, request))
		}
		for n, request := range requests {
			logged, err := f.RequestLog.Read(f.ctx, id, int64(n+1))
			require.NoError(t, err)
			require.Equal(t, fmt.Sprintf("%q", request), fmt.Sprintf("%q", logged.Segments))
		}
	})
}

func TestDamageToTheRequestLogIsAnError(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{
		"UPDATE request_segments SET body = 'changed' WHERE body = 'a'",
		"DELETE FROM request_segments WHERE body = 'a'",
		"DELETE FROM requests WHERE number = 1",
		"UPDATE requests SET shared = 1 WHERE number = 2",
	} {
		f := newFixture(t)
		id := f.working()
		require.NoError(t, f.log(id, segments{"a", "b"}))
		require.NoError(t, f.log(id, segments{"a", "b", "c"}))
		f.exec(damage)

		_, err := f.RequestLog.Read(f.ctx, id, 2)
		assert.ErrorIs(t, err, requestlog.ErrBroken, damage)
		assert.NoError(t, f.log(id, segments{"d"}), "the conversation can go on")
	}
}

func TestOtherBytesUnderAKnownHashAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	require.NoError(t, f.log(id, segments{"a"}))
	f.exec("UPDATE request_segments SET body = 'colliding'")
	assert.Error(t, f.log(id, segments{"b", "a"}))
}
