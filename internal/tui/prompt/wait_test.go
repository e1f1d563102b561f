package prompt

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/api/contract"
)

func TestAnApprovalHidesNothing(t *testing.T) {
	w := NewWait(contract.Wait{
		Tool: "Bash", Command: "rm x\r\x1b[2Kls\u202e", Reason: "outside the project",
		Arguments: contract.Object{"command": []byte(`""`), "cwd": []byte(`"/etc"`)},
	})
	view := ansi.Strip(strings.Join(w.View("", "↓", 60, 20), "\n"))
	for _, want := range []string{"$ rm x␍␛[2Kls\ufffd", "cwd: /etc", "outside the project"} {
		assert.Contains(t, view, want)
	}
	assert.NotContains(t, view, "Always", "there is no rule to save")
}

func TestALongApprovalFitsItsRoom(t *testing.T) {
	command := strings.Repeat("word ", 500)
	w := NewWait(contract.Wait{Tool: "Bash", Command: command, Always: []contract.Rule{{Action: "allow", Tool: "Bash", Command: command}}})
	for _, size := range [][2]int{{30, 12}, {80, 19}, {200, 50}} {
		lines := w.View("", "↓", size[0], size[1])
		assert.LessOrEqual(t, len(lines), size[1])
		assert.Contains(t, strings.Join(lines, ""), "Deny")
		assert.Contains(t, strings.Join(w.body.lines, ""), "project", "the whole rule can be read")
		for _, line := range lines {
			assert.LessOrEqual(t, ansi.StringWidth(line), size[0])
		}
	}
}

func TestALetterGivesTheKeysBack(t *testing.T) {
	w := NewWait(contract.Wait{Tool: "Bash"})
	w.Focus()
	assert.Nil(t, w.Key(tea.KeyPressMsg{Code: 'y', Text: "y"}))
	assert.False(t, w.Focused)
}
