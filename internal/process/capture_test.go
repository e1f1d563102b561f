package process

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk"
)

func TestProgressSplitsNoCharacter(t *testing.T) {
	t.Parallel()
	var shown []string
	c := capture{progress: func(text string) { shown = append(shown, text) }}
	for _, b := range []byte("a€") {
		_, err := c.Write([]byte{b})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"a", "€"}, shown)
}

func TestAnExitThatACallWaitsForIsQuiet(t *testing.T) {
	t.Parallel()
	c := newCommand("c1", sdk.RunRequest{})
	c.addWaiters(1)
	assert.True(t, c.settle(Record{Mode: sdk.ProcessJob}, sdk.ExitStatus{}, nil).Quiet)
}
