package turn_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestInstructionsAreReadHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	i, model := start(t, scripted.Always(scripted.Text("ok")))
	for n, saved := range []string{
		"caf\xe9 rules",
		"\xff\xfec\x00a\x00f\x00\xe9\x00 \x00r\x00u\x00l\x00e\x00s\x00",
		"c\x00a\x00f\x00\xe9\x00 \x00r\x00u\x00l\x00e\x00s\x00",
		"café rules" + strings.Repeat("é", 40_000), // the limit falls inside a character
	} {
		write(t, i.Home.Workspace(), "AGENTS.md", saved)
		i.Converse(contract.NewConversation{}).Say("go")
		assert.True(t, strings.Contains(string(model.Requests()[n].Body), `\ncafé rules`), "%.40q", saved)
	}
}
