//go:build unix

package tui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestLinesPastesAndHistory(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(scripted.Text("One."), scripted.Text("Two."), scripted.Text("Three.")))
	term.press("a", ctrlJ, `b\`, enter, pasted("c\r\nd"), enter)
	term.await("One.", idle)
	makefile := "all:\n\tgo build\n"
	term.press("see ", pasted(strings.ReplaceAll(makefile, "\n", "\r")))
	term.await("see [Paste 1: 2 lines]")
	term.press(enter)
	term.await("Two.", idle)
	term.leave()

	term = open(t, term.Instance, "-c")
	term.press(up, up, enter)
	term.await("Three.", idle)
	assert.Equal(t, []string{"a\nb\nc\nd", "see " + makefile, "a\nb\nc\nd"}, textsOf(c.Messages(), "user"))
}

func TestFileCompletion(t *testing.T) {
	term, c, _ := chat(t, scripted.Always(scripted.Text("Seen.")))
	for _, name := range []string{"handler.go", "my notes.md"} {
		require.NoError(t, os.WriteFile(filepath.Join(c.Dir, name), nil, 0o600))
	}
	term.press("read ", pasted("@hand"), "l")
	term.await("❯ handler.go")
	term.press(tab, "and ", pasted("@note"), "s")
	term.await("❯ my notes.md")
	term.press(enter, "now", enter)
	term.await("Seen.")
	assert.Equal(t, []string{`read @handler.go and @"my notes.md" now`}, textsOf(c.Messages(), "user"))
}

func TestSlashCommands(t *testing.T) {
	term, first, _ := chat(t, scripted.Always(scripted.Text("Heard.")))
	term.press("/etc/hosts is wrong", enter)
	term.await("Heard.", idle)
	term.press("/ren")
	term.await("❯ /rename")
	term.press(tab, "Hosts", enter, "/nonsense", enter, "/help", enter)
	term.await("› /rename Hosts", "› /nonsense", "/model", "ctrl+b")

	term.press("/new", enter, "in the second", enter)
	term.await("› in the second\n\n● Heard.", idle)
	second := term.conversation()
	assert.Equal(t, []string{"in the second"}, textsOf(second.Messages(), "user"))

	term.press("/resume", enter)
	if text := term.await("Choose with", "❯ "); !strings.Contains(text, "❯ Hosts") {
		term.press(down)
	}
	term.await("❯ Hosts")
	term.press(enter)
	term.await("Resumed: Hosts\n\n› /etc/hosts is wrong")
	term.press("/clear", enter)
	term.await("begins anew")
	assert.Empty(t, first.Messages())
	term.press("/exit", enter)
	assert.Contains(t, term.exit(0), first.ID)
}

func TestAShellCommand(t *testing.T) {
	term, _, model := chat(t, scripted.Always(scripted.Text("Heard.")))
	term.press("!seq 11 22; touch made", enter)
	term.await("│ 11", "│ 22", idle)
	assert.FileExists(t, filepath.Join(term.Home.Workspace(), "made"))
	assert.Empty(t, model.Requests())
}
