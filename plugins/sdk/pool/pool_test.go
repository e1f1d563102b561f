package pool_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk/pool"
)

type member struct {
	context.Context
	end context.CancelFunc
}

func (m member) Close() error {
	m.end()
	return nil
}

func TestAMemberIsSharedUntilItIdlesDiesOrIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &pool.Pool[member]{Idle: time.Minute}
		var opened []member
		use := func(during time.Duration) {
			assert.NoError(t, p.Use(t.Context(), "key", func(context.Context) (member, error) {
				time.Sleep(time.Second)
				ctx, end := context.WithCancel(context.Background())
				opened = append(opened, member{ctx, end})
				return member{ctx, end}, nil
			}, func(m member) error {
				time.Sleep(during)
				return m.Err()
			}))
		}
		var users sync.WaitGroup
		for i := range 5 {
			users.Go(func() { use(time.Duration(i) * time.Hour) })
		}
		users.Wait()
		require.Len(t, opened, 1)
		time.Sleep(59 * time.Second)
		require.NoError(t, opened[0].Err())
		time.Sleep(2 * time.Second)
		require.Error(t, opened[0].Err(), "it has idled out")

		use(0)
		opened[1].end()
		use(0)
		require.Len(t, opened, 3, "a dead one is replaced")

		stopped, stop := context.WithCancel(t.Context())
		stop()
		require.NoError(t, p.Serve(stopped))
		require.Error(t, opened[2].Err())
		use(0)
		synctest.Wait()
		require.Error(t, opened[3].Err(), "none stays behind a late call")
	})
}
