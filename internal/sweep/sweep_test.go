package sweep_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/sweep"
)

func TestASlowVisitHoldsUpOnlyItsOwnThing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		visited, unstuck := make(chan string), make(chan struct{})
		s := sweep.New(slog.New(slog.DiscardHandler), func(context.Context) ([]string, error) { return nil, nil }, func(_ context.Context, id string) error {
			if visited <- id; id == "slow" {
				<-unstuck
			}
			return nil
		})
		go s.Run(t.Context())
		s.Hint("slow")
		assert.Equal(t, "slow", <-visited)
		s.Hint("slow")
		s.Hint("other")
		assert.Equal(t, "other", <-visited)
		close(unstuck)
		assert.Equal(t, "slow", <-visited, "the hint that came during its visit")
	})
}
