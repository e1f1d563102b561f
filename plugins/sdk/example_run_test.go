package sdk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/plugins/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func TestTheExamplePluginWorks(t *testing.T) {
	host := plugintest.Start(t, notes{})
	assert.Equal(t, "Kept.", host.Command("/note milk"))
	assert.Contains(t, host.Say("hello").Input, "The person has 1 notes.")
}
