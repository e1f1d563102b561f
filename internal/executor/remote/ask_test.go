package remote

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/wire"
	"github.com/elowend/elowen/plugins/sdk"
)

// faulty returns a peer whose server answers all file work with answer.
func faulty(t *testing.T, answer func(context.Context, fileParams) (any, error)) *Peer {
	near, far := net.Pipe()
	go func() {
		_, _ = wire.Open(context.Background(), far, wire.Config{Protocol: protocol, Calls: map[string]wire.Handler{
			callKeep: wire.Handle(new(Server).keep), callFile: wire.Handle(answer),
		}})
	}()
	peer := &Peer{Returns: true}
	t.Cleanup(peer.Close)
	_, err := peer.Connect(t.Context(), near)
	require.NoError(t, err)
	return peer
}

func TestAServerCannotPassItselfOffAsOffline(t *testing.T) {
	e := faulty(t, func(context.Context, fileParams) (any, error) { return nil, ErrOffline }).Executor(Scope{})
	err := e.WriteFile(t.Context(), "file", nil, "")
	require.Error(t, err)
	assert.NotErrorIs(t, err, ErrOffline)
	assert.NoError(t, e.Trouble(), "or its step would be taken again without end")
}

func TestAnAnswerIsHeldToWhatWasAskedFor(t *testing.T) {
	e := faulty(t, func(_ context.Context, p fileParams) (any, error) {
		if p.Operation.Name == opListDir {
			return json.RawMessage(`{"listing":{"entries":[{}` + strings.Repeat(",{}", maxValues+1) + `]}}`), nil
		}
		return Answer{Chunk: sdk.Chunk{Data: []byte("four")}}, nil
	}).Executor(Scope{})
	_, err := e.ListDir(t.Context(), ".", 10)
	assert.ErrorContains(t, err, "too many parts")
	_, err = e.ReadChunk(t.Context(), "file", 0, 3)
	assert.ErrorContains(t, err, "more than the 3 bytes")
}

func TestAServerThatIgnoresACancellationIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := faulty(t, func(context.Context, fileParams) (any, error) {
			<-t.Context().Done()
			return nil, nil
		}).Executor(Scope{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := e.Resolve(ctx, "file")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestAWriteWhoseLinkDropsIsLost(t *testing.T) {
	var peer *Peer
	peer = faulty(t, func(context.Context, fileParams) (any, error) {
		peer.Disconnect()
		return nil, nil
	})
	e := peer.Executor(Scope{})
	assert.ErrorIs(t, e.WriteFile(t.Context(), "file", nil, ""), ErrLost)
	assert.ErrorIs(t, e.Trouble(), ErrLost)
}
