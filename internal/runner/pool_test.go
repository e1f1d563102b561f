//go:build unix

package runner

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/turn"
)

func assignment(id string, epoch int64) (a turn.Assignment) {
	a.Claim.ID, a.Claim.Epoch = id, epoch
	a.RunTool = func(context.Context, turn.ToolCall) turn.ToolAnswer { return turn.ToolAnswer{Text: []byte("ran")} }
	return a
}

func TestARunnerThatCannotStartLeavesTheClaimUntouched(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"/no/such/program"}, {"sh", "-c", "exit 1"}, {"sh", "-c", "echo something else >&4; cat <&3"}} {
		var log bytes.Buffer
		pool := NewPool(Config{Size: 2, Command: command, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		for range 3 {
			_, err := pool.Run(t.Context(), assignment("child", 1))
			require.ErrorIs(t, err, errNoRunner)
			pool.failedAt = pool.failedAt.Add(-2 * startPause)
		}
		assert.Empty(t, pool.Runners())
		pool.Close()
		assert.Equal(t, 1, strings.Count(log.String(), "sub-agents run in the daemon"), log.String())
	}
}

func TestNothingSecretIsInARunnersEnvironment(t *testing.T) {
	t.Setenv("ELOWEN_DATABASE_URL", "postgres://user:secret@localhost/elowen")
	t.Setenv("PGPASSWORD", "secret")
	t.Setenv("TZ", "UTC")
	var output bytes.Buffer
	pool := NewPool(Config{Size: 1, Command: []string{"env"}, Output: &output, Logger: slog.New(slog.DiscardHandler)})
	command, stream, err := pool.spawn()
	require.NoError(t, err)
	require.NoError(t, command.Wait())
	require.NoError(t, stream.Close())
	assert.Contains(t, output.String(), "TZ=UTC")
	assert.NotContains(t, output.String(), "secret")
}

func twoLinks() (pool *Pool, first, second *link) {
	pool = NewPool(Config{Size: 2})
	first, second = pool.newLink(), pool.newLink()
	pool.links = []*link{first, second}
	return pool, first, second
}

func TestOnlyTheHolderOfAClaimCanForwardForIt(t *testing.T) {
	t.Parallel()
	pool, holder, other := twoLinks()
	require.Same(t, holder, pool.assign(assignment("child", 5)))
	answer, err := holder.runTool(t.Context(), turn.ToolCall{ConversationID: "child", Epoch: 5})
	require.NoError(t, err)
	assert.Equal(t, "ran", string(answer.Text))

	_, err = other.runTool(t.Context(), turn.ToolCall{ConversationID: "child", Epoch: 5})
	assert.ErrorIs(t, err, errNotHeld)
	_, err = holder.runTool(t.Context(), turn.ToolCall{ConversationID: "child", Epoch: 4})
	assert.ErrorIs(t, err, errNotHeld)
	_, err = holder.runTool(t.Context(), turn.ToolCall{ConversationID: "parent"})
	assert.ErrorIs(t, err, errNotHeld)
}

func TestAConversationReturnsToTheRunnerThatHadIt(t *testing.T) {
	t.Parallel()
	pool, first, second := twoLinks()
	for n := range share {
		require.Same(t, first, pool.assign(assignment(strings.Repeat("x", n+1), 1)))
	}
	require.Same(t, second, pool.assign(assignment("child", 1)))
	clear(first.runs)
	clear(second.runs)
	assert.Same(t, second, pool.assign(assignment("child", 2)))
	assert.Same(t, first, pool.assign(assignment("new", 1)))

	second.idleSince = time.Now().Add(-time.Hour)
	assert.False(t, pool.retire(second), "it has work")
}
