package store_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/entries"
	"github.com/elowend/elowen/internal/store/inbox"
	"github.com/elowend/elowen/internal/store/lease"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\x00", "\xff", "\xed\xa0\x80", `\u0000`, `\ud800`, "\r\n", "\u2028", "<&>", `"`, `\`, "\uFEFF", "😀", strings.Repeat("long ", 1000),
	}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestEntriesReadBackByteForByte(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		state := rapid.SampledFrom([]string{`{"b":1.0,"a":1e400,"a":"\u0000"}`, `"\ud800"`, "\"\xff\""}).Draw(t, "state")
		payloads := []journal.Payload{
			&journal.Setup{System: []string{text}},
			&journal.Input{Source: journal.SourceUser, Text: text, Images: []journal.Image{{Data: []byte(text + ".")}}},
			&journal.Reply{Blocks: []journal.Block{
				{Type: journal.BlockText, Text: text, State: json.RawMessage(state)}, {Type: journal.BlockCall, Call: &journal.Call{Arguments: text}},
			}},
			&journal.Started{CallID: text},
			&journal.Result{Text: text, Remember: map[string]string{"key": text}},
			&journal.Compaction{Summary: text, References: map[int64]string{3: text}},
			&journal.End{Reason: text},
		}
		fence := f.claim(f.working())
		require.NoError(t, f.appendAt(fence, payloads...))

		branch, err := f.Entries.Branch(f.ctx, fence.ConversationID, entries.Range{})
		require.NoError(t, err)
		require.Len(t, branch, len(payloads))
		for i, entry := range branch {
			stored, readBack, err := journal.Encode(payloads[i])
			require.NoError(t, err)
			require.Equal(t, stored, entry.JSON)
			require.Equal(t, readBack, entry.Payload)
			require.Equal(t, []int64{int64(i), int64(i + 1)}, []int64{entry.Parent, entry.Seq})
		}
		if utf8.ValidString(text) {
			require.Equal(t, payloads[4], branch[4].Payload)
		}
	})
}

func TestTheFenceRefusesAStaleWriterAndAllThatItQueued(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	old := f.claim(id)
	current := f.claim(id)

	assert.ErrorIs(t, f.appendAt(old, &journal.Input{}), conversations.ErrFenced)
	require.NoError(t, f.appendAt(current, &journal.Input{}))
	current.Write++
	assert.ErrorIs(t, f.appendAt(current, &journal.Input{}), conversations.ErrStaleLeaf)
	current.Leaf++
	require.NoError(t, f.Conversations.DisownAll(f.ctx))
	assert.ErrorIs(t, f.appendAt(current, &journal.Input{}), conversations.ErrFenced)
	assert.EqualValues(t, 1, f.number("SELECT count(*) FROM entries"))

	current = f.claim(id)
	require.NoError(t, f.Conversations.Delete(f.ctx, id))
	assert.ErrorIs(t, f.appendAt(current, &journal.Input{}), conversations.ErrFenced)
	assert.Zero(t, f.number("SELECT count(*) FROM entries"))
}

func TestACommitIsSafeToRepeatAfterALostAcknowledgement(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	f := fixtureOn(t, pgtest.Connect(t, proxy.URL()))
	fence, input := f.claim(f.working()), &journal.Input{Source: journal.SourceUser, Text: "a marker"}
	lost := proxy.LoseAcknowledgement(input.Text)

	require.ErrorIs(t, f.appendAt(fence, input), db.ErrUnavailable)
	<-lost
	require.NoError(t, f.appendAt(fence, input))
	assert.EqualValues(t, 1, f.number("SELECT count(*) FROM entries"))
	assert.EqualValues(t, 1, f.number("SELECT last_seq FROM conversations"))
}

func TestOnlyTheLeasesHolderClaimsAndACrashShows(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	_, err := f.Conversations.Claim(f.ctx, id, "another daemon")
	assert.ErrorIs(t, err, conversations.ErrNotClaimed)

	for _, crashed := range []bool{false, true} {
		claim, err := f.Conversations.Claim(f.ctx, id, holder)
		require.NoError(t, err)
		assert.Equal(t, crashed, claim.Crashed)
	}
	f.exec("UPDATE daemon_lease SET expires_at = now()")
	_, err = f.Conversations.Claim(f.ctx, id, holder)
	assert.ErrorIs(t, err, conversations.ErrNotClaimed)
}

func TestTheLeasePassesToTheSameSeatOrAfterItLapses(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	elsewhere := lease.Holder{ID: "elsewhere", Seat: "another seat"}
	require.NoError(t, f.Lease.Acquire(f.ctx, lease.Holder{ID: "restarted", Seat: "seat", Label: "pid 7"}, time.Hour))
	assert.ErrorIs(t, f.Lease.Renew(f.ctx, holder, time.Hour), lease.ErrLost)
	assert.ErrorContains(t, f.Lease.Acquire(f.ctx, elsewhere, time.Hour), "pid 7")
	require.NoError(t, f.Lease.Renew(f.ctx, "restarted", 0))
	assert.NoError(t, f.Lease.Acquire(f.ctx, elsewhere, time.Hour))
}

func TestReleaseLosesNothingThatCameMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	release := func(status conversations.Status, acknowledge ...string) conversations.Status {
		require.NoError(t, f.Conversations.Commit(f.ctx, f.claim(id), func(ctx context.Context) error {
			for _, key := range acknowledge {
				require.NoError(t, f.Inbox.Acknowledge(ctx, id, key))
			}
			return f.Conversations.Release(ctx, id, status, "")
		}))
		c, err := f.Conversations.Get(f.ctx, id)
		require.NoError(t, err)
		return c.Status
	}
	f.send(id, "second")
	assert.Equal(t, conversations.Working, release(conversations.Idle, "first"), "an input is queued")
	assert.Equal(t, conversations.Working, release(conversations.Waiting), "no wait is open")
	require.NoError(t, f.Waits.Open(f.ctx, waits.Key{ConversationID: id, ReplySeq: 1, Kind: waits.Approval}, []byte("{}")))
	assert.Equal(t, conversations.Waiting, release(conversations.Waiting), "input waits behind a wait")
	require.NoError(t, f.Inbox.AcceptStop(f.ctx, id))
	assert.Equal(t, conversations.Working, release(conversations.Waiting), "a stop does not")
}

func TestTheInboxAcceptsAKeyOnceAndBoundsOnlyPeople(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.working()
	accepted := f.send(id, "key")
	require.NoError(t, f.Inbox.Acknowledge(f.ctx, id, "key"))
	assert.Equal(t, accepted, f.send(id, "key"), "also after it has been delivered")

	for i := 1; i < inbox.MaxQueued; i++ {
		f.send(id, strings.Repeat("k", i))
	}
	_, err := f.Inbox.Accept(f.ctx, id, "one more", &journal.Input{Source: journal.SourceUser}, "")
	assert.ErrorIs(t, err, inbox.ErrFull)
	f.send(id, "first") // a repeat is no new input
	_, err = f.Inbox.Accept(f.ctx, id, "exit", &journal.Input{Source: journal.SourceProcess}, "")
	require.NoError(t, err)
	require.NoError(t, f.Inbox.AcceptStop(f.ctx, id))

	pending, err := f.Inbox.Pending(f.ctx, id)
	require.NoError(t, err)
	require.Len(t, pending, inbox.MaxQueued+2)
	assert.Equal(t, "first", pending[0].Key)
	assert.Nil(t, pending[len(pending)-1].Input)
}
