package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyRootGoesWithoutTheSandbox(t *testing.T) {
	assert.Contains(t, arguments("profile", "proxy", true), "--no-sandbox")
	assert.NotContains(t, arguments("profile", "proxy", false), "--no-sandbox")
}
