package turn

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSessionCacheDropsTheOldestToStayWithinItsBytes(t *testing.T) {
	t.Parallel()
	cache := newSessionCache(2 * sessionOverhead)
	a, b, c, huge := newSession(), newSession(), newSession(), newSession()
	cache.put("a", a)
	cache.put("b", b)
	cache.put("c", c)
	assert.Nil(t, cache.take("a"))
	assert.Same(t, b, cache.take("b"))
	assert.Nil(t, cache.take("b"), "a running conversation holds its own")

	huge.bytes = sessionOverhead
	cache.put("huge", huge)
	assert.Nil(t, cache.take("huge"))
	assert.Same(t, c, cache.take("c"), "one that can never fit costs the others nothing")
}
