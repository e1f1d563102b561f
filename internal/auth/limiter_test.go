package auth

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFloodOfNamesIsBoundedAndFreesNobody(t *testing.T) {
	t.Parallel()
	l := newLimiter(time.Now, 8)
	guess := func(name string, n int) error {
		settle, err := l.begin(t.Context(), name, "address "+strconv.Itoa(n))
		if err == nil {
			settle(true)
		}
		return err
	}
	for n := range GuessesPerName {
		require.NoError(t, guess("ada", n))
	}
	for n := range 500 {
		require.NoError(t, guess(strconv.Itoa(n), n))
	}

	assert.Len(t, l.names.byKey, 8)
	assert.Len(t, l.addresses.byKey, 8)
	assert.ErrorAs(t, guess("ADA", -1), new(*LimitedError))
}
