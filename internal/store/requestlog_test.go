package store_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elowend/elowen/internal/store/batch"
	"github.com/elowend/elowen/internal/store/requestlog"
)

type segments []string

func (s segments) NumSegments() int     { return len(s) }
func (s segments) Segment(i int) []byte { return []byte(s[i]) }

func (f *fixture) log(id string, body segments) error {
	chain, err := f.RequestLog.Chain(f.ctx, id)
	require.NoError(f.t, err)
	return f.RequestLog.Write(f.ctx, id, chain.Extend(body, 0))
}

func (f *fixture) logged(id string, number int, page requestlog.Page) (body segments, err error) {
	_, stored, err := f.RequestLog.Read(f.ctx, id, int64(number), page)
	for _, segment := range stored {
		body = append(body, string(segment))
	}
	return body, err
}

// expire makes a log's first requests old, and returns how many that removes.
func (f *fixture) expire(id string, upto int) int64 {
	f.exec(fmt.Sprintf("UPDATE requests SET created_at = '2001-01-01' WHERE log_id = '%s' AND number <= %d", id, upto))
	dropped, err := f.RequestLog.Expire(f.ctx, id, time.Hour)
	require.NoError(f.t, err)
	return dropped
}

func (f *fixture) requireExactCount(t require.TestingT) {
	requests, bytes, err := f.RequestLog.Stored(f.ctx)
	require.NoError(t, err)
	require.Equal(t, f.number("SELECT count(*) FROM requests"), requests)
	require.Equal(t, f.number(`SELECT coalesce(sum(size), 0) FROM (
		SELECT length(body) AS size FROM request_segments UNION ALL SELECT length(added) + octet_length(inserts) FROM requests) stored`), bytes)
}

func TestARunningChainSurvivesAnyExpiry(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		id := f.working()
		f.claim(id)
		requests := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", "\x00\xff"}), 1, 5), 1, 5).Draw(t, "requests")
		chain, gone := new(requestlog.Chain), 0
		for n, request := range requests {
			require.NoError(t, f.RequestLog.Write(f.ctx, id, chain.Extend(segments(request), 0)))
			if rapid.Bool().Draw(t, "expires") {
				gone += int(f.expire(id, rapid.IntRange(1, n+1).Draw(t, "upto")))
			}
		}
		require.Less(t, gone, len(requests))
		for n, request := range requests {
			if body, err := f.logged(id, n+1, requestlog.Page{}); n < gone {
				require.ErrorIs(t, err, requestlog.ErrNotFound)
			} else {
				require.NoError(t, err)
				require.Equal(t, segments(request), body)
			}
		}
		inUse := slices.Compact(slices.Sorted(slices.Values(slices.Concat(requests[gone:]...))))
		require.EqualValues(t, len(inUse), f.number("SELECT count(*) FROM request_segments WHERE log_id = '"+id+"'"))
		f.requireExactCount(t)
	})
}

func TestARestingLogExpiresWholeInBoundedBatches(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, chain := f.working(), new(requestlog.Chain)
	body := segments{strings.Repeat("x", 2*batch.Bytes)}
	for n := range 300 {
		body = append(body, fmt.Sprint(n, strings.Repeat(" ", n*20)))
		require.NoError(t, f.RequestLog.Write(f.ctx, id, chain.Extend(body, n)))
	}
	for page, want := range map[requestlog.Page]segments{{Bytes: 10}: body[:1], {From: 1, Bytes: 63}: body[1:4], {From: 1, Bytes: 62}: body[1:3], {From: 999}: nil} {
		got, err := f.logged(id, 300, page)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	f.exec(`CREATE TABLE drops (tx xid8, size int);
		CREATE FUNCTION note_drop() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO drops VALUES (pg_current_xact_id(), coalesce(length(to_jsonb(OLD)->>'body') / 2 - 1, 0)); RETURN NULL; END $$;
		CREATE TRIGGER note AFTER DELETE ON requests FOR EACH ROW EXECUTE FUNCTION note_drop();
		CREATE TRIGGER note AFTER DELETE ON request_segments FOR EACH ROW EXECUTE FUNCTION note_drop()`)

	assert.EqualValues(t, 300, f.expire(id, 300))
	assert.EqualValues(t, 601, f.number("SELECT count(*) FROM drops"))
	assert.Zero(t, f.number("SELECT count(*) FROM (SELECT FROM drops GROUP BY tx HAVING count(*) > 128 OR (count(*) > 1 AND sum(size) > 256 * 1024)) large"))
	assert.EqualValues(t, 1, f.number("SELECT epoch FROM conversations"), "a cached chain is void")
	f.requireExactCount(t)
	require.NoError(t, f.log(id, segments{"later"}))
	got, err := f.logged(id, 301, requestlog.Page{})
	require.NoError(t, err)
	assert.Equal(t, segments{"later"}, got)
}

func TestDamageToTheRequestLogIsAnError(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, damage := range []string{
		"UPDATE request_segments SET body = 'x' WHERE body = 'a'",
		"DELETE FROM request_segments WHERE body = 'a'",
		"DELETE FROM requests WHERE number = 1",
		"DELETE FROM requests WHERE number = 2",
		"UPDATE requests SET shared = 1 WHERE number = 2",
	} {
		id := f.working()
		require.NoError(t, f.log(id, segments{"a", "b"}))
		require.NoError(t, f.log(id, segments{"a", "b", "c"}))
		f.exec(damage)

		_, err := f.logged(id, 2, requestlog.Page{})
		assert.ErrorIs(t, err, requestlog.ErrBroken, damage)
		assert.NoError(t, f.log(id, segments{"d"}), "the conversation can go on")
		f.expire(id, 1)
		f.expire(id, 2)
		assert.EqualValues(t, 1, f.number("SELECT count(*) FROM request_segments WHERE log_id = '"+id+"'"), damage)
	}
}

func TestOtherBytesUnderAKnownHashAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	require.NoError(t, f.log(id, segments{"a"}))
	f.exec("UPDATE request_segments SET body = 'colliding'")
	assert.ErrorContains(t, f.log(id, segments{"b", "a"}), "hash collision")
}

func TestChoresAreLoggedSideBySideAndGoWithTheirOwner(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	owners := []requestlog.Owner{{ConversationID: id}, {AccountID: f.options.AccountID}, {}, {ConversationID: "gone"}, {AccountID: 99}}
	var writers sync.WaitGroup
	for n := range 20 {
		writers.Go(func() {
			assert.NoError(t, f.RequestLog.WriteChore(f.ctx, owners[n%5], segments{"system", fmt.Sprint(n)}, requestlog.Facts{Inserts: "[]"}))
		})
	}
	writers.Wait()
	logs, err := f.RequestLog.Logs(f.ctx, requestlog.LogPage{Limit: 9})
	require.NoError(t, err)
	var shown []string
	for _, log := range logs {
		shown = append(shown, fmt.Sprint(log.ID, " ", log.Username, " ", log.Requests))
	}
	assert.ElementsMatch(t, []string{id + ".chores owner 4", "account.1 owner 4", "account.0  4"}, shown)
	f.requireExactCount(t)

	f.exec("DELETE FROM accounts")
	assert.EqualValues(t, 5, f.number("SELECT count(*) FROM request_segments"))
	f.requireExactCount(t)
}
