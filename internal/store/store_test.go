package store_test

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/lease"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	pgtest.Main(m)
}

const holder = "daemon"

// fixture is a database with an account, a project and a lease.
type fixture struct {
	*store.Store
	t       *testing.T
	ctx     context.Context
	options conversations.Options
}

func newFixture(t *testing.T) *fixture { return fixtureOn(t, pgtest.Open(t)) }

func fixtureOn(t *testing.T, database *db.DB) *fixture {
	f := &fixture{Store: store.New(database), t: t, ctx: t.Context()}
	account, err := f.Accounts.Create(f.ctx, accounts.Account{Username: "owner"})
	require.NoError(t, err)
	project, err := f.Projects.Create(f.ctx, projects.Project{Name: "project", Kind: "host"}, account.ID)
	require.NoError(t, err)
	require.NoError(t, f.Lease.Acquire(f.ctx, lease.Holder{ID: holder, Seat: "seat"}, time.Hour))
	f.options = conversations.Options{AccountID: account.ID, ProjectID: project.ID}
	return f
}

// working returns a conversation with one input queued under the key "first".
func (f *fixture) working() string {
	c, err := f.Conversations.Create(f.ctx, f.options)
	require.NoError(f.t, err)
	f.send(c.ID, "first")
	return c.ID
}

func (f *fixture) send(id, key string) string {
	accepted, err := f.Inbox.Accept(f.ctx, id, key, &journal.Input{Source: journal.SourceUser, ID: ids.New(), Text: key}, "")
	require.NoError(f.t, err)
	return accepted
}

func (f *fixture) claim(id string) conversations.Fence {
	claim, err := f.Conversations.Claim(f.ctx, id, holder)
	require.NoError(f.t, err)
	return conversations.Fence{ConversationID: id, Epoch: claim.Epoch, Write: 1, Leaf: claim.Leaf}
}

// appendAt commits entries after the fence's leaf.
func (f *fixture) appendAt(fence conversations.Fence, payloads ...journal.Payload) error {
	fence.Appended = len(payloads)
	return f.Conversations.Commit(f.ctx, fence, func(ctx context.Context) error {
		for i, payload := range payloads {
			stored, payload, err := journal.Encode(payload)
			require.NoError(f.t, err)
			parent := fence.Leaf + int64(i)
			if err := f.Entries.Append(ctx, fence.ConversationID, journal.Entry{Seq: parent + 1, Parent: parent, At: time.Now(), Payload: payload, JSON: stored}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fixture) number(sql string) (n int64) {
	require.NoError(f.t, f.DB.QueryRow(f.ctx, sql).Scan(&n))
	return n
}

func (f *fixture) exec(sql string) {
	_, err := f.DB.Exec(f.ctx, sql)
	require.NoError(f.t, err)
}
