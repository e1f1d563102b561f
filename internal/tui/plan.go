package tui

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/plugins/sdk/textfile"
)

// editPlan opens the plan in the person's editor. What they save is shown in its
// place, and is not approved by that.
func (m *model) editPlan() tea.Cmd {
	const failed = "The plan was not edited"
	wait := m.wait
	file, err := os.CreateTemp("", "plan-*.md")
	if err == nil {
		_, err = file.WriteString(wait.Plan)
		err = errors.Join(err, file.Close())
	}
	if m.report(failed, err); err != nil {
		return nil
	}
	editor := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi"))
	m.suspended = true
	return tea.ExecProcess(exec.Command(editor[0], append(editor[1:], file.Name())...), func(err error) tea.Msg {
		saved, readErr := os.ReadFile(file.Name())
		_ = os.Remove(file.Name()) // it is a temporary file either way
		return then(func() tea.Cmd {
			m.suspended, err = false, cmp.Or(err, readErr)
			if m.report(failed, err); err == nil {
				wait.Revise(textfile.Normalize(textfile.Text(saved)))
			}
			return nil
		})
	})
}
