package api

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestAnOutageIsNoRevocation(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	s := &Server{Config: Config{Auth: auth.New(auth.Config{Store: store.New(pgtest.Connect(t, proxy.URL()))})}}
	ctx := context.WithValue(t.Context(), callerKey{}, caller{Identity: auth.Identity{Hash: []byte("of no token")}})
	assert.True(t, s.revoked(ctx))

	proxy.Cut()
	assert.False(t, s.revoked(ctx))
}
