//go:build unix

package tui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestARewindOffersTheMessageAgain(t *testing.T) {
	term, c, model := chat(t, scripted.Sequence(
		scripted.Text("First"), scripted.Call("ShareFile", object{"file_path": "notes.txt"}), scripted.Text("Second")))
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "notes.txt"), []byte("notes"), 0o600))
	c.Say("one")
	c.Say("two")
	term.await("Shared notes.txt", "elowen conversation download", "● Second", idle)
	term.press("/rewind", enter)
	term.await("Go back to before which message?")
	term.press(enter)
	term.await("── Rewound by 4 messages ──", "Rewound the conversation.")
	term.press(" again", enter)
	_, err := model.Await(c.Context, 4) // the composer shows the text before it is sent
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two again"}, textsOf(c.Settle(), "user"))
}
