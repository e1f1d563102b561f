package turn

import (
	"context"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/inbox"
)

const (
	shellTool = "Bash"
	// shellMark begins a command's text, as people type and see it.
	shellMark = "!"
)

// Shell accepts a command that a person has typed, as [Engine.Send] does a
// message. It runs as a call of the shell tool, and starts no turn.
func (e *Engine) Shell(ctx context.Context, c conversations.Conversation, command, clientID string) (string, error) {
	if strings.TrimSpace(command) == "" || strings.ContainsRune(command, 0) {
		return "", fault.New(fault.Invalid, "invalid_command", "a command needs text, without NUL")
	}
	if err := (Message{Text: command, ClientID: clientID}).validate(c); err != nil {
		return "", err
	}
	return e.accept(ctx, c, &journal.Input{Source: journal.SourceShell, ID: ids.New(), ClientID: clientID, Text: shellMark + command, Quiet: true}, "")
}

func isShell(row inbox.Row) bool { return !isStop(row) && row.Input.Source == journal.SourceShell }

// stageCommand follows a shell input with its call. That of a stopped one never runs.
func (r *run) stageCommand(input *journal.Input, stopped bool) error {
	arguments := provider.JSON(map[string]string{"command": strings.TrimPrefix(input.Text, shellMark)})
	err := r.stage(&journal.Command{Call: journal.Call{ID: "shell_" + input.ID, Name: shellTool, Arguments: string(arguments)}})
	if err != nil || !stopped {
		return err
	}
	return r.closeCalls(stoppedText)
}

// shellReport is how a model hears of a person's command: as an event, since it
// did not make the call.
func shellReport(typed *journal.Input, result *journal.Result) *journal.Input {
	return &journal.Input{
		Source: journal.SourceShell, About: "a command that the person ran, and its output",
		Text: "$ " + strings.TrimPrefix(typed.Text, shellMark) + "\n" + result.Text,
	}
}
