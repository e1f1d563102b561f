package cli

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
)

func (a *app) conversationCommand() *cobra.Command {
	waits := listing[contract.Wait]{
		usage: "waits ID", summary: "List a conversation's open waits", none: "Nothing waits for an answer.",
		fetch: func(ctx context.Context, args []string) ([]contract.Wait, error) {
			return fetchAll[contract.Wait](ctx, a, client.Route("conversations", args[0], "waits"))
		},
		heading: []string{"ID", "KIND", "TOOL", "ABOUT", "ALWAYS SAVES"},
		row: func(w contract.Wait) []string {
			return []string{w.ID, w.Kind, w.Tool, strings.ReplaceAll(subjectOf(w), "\n", "␊"), termtext.Rules(w.Always...)}
		},
	}
	stop := leaf("stop ID", "End a conversation's turn, with its jobs, sub-agents and workflows", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodPost, client.Route("conversations", args[0], "stop"), nil, "Stopped the conversation "+args[0])
	})
	remove := leaf("delete ID", "Delete a conversation for good", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodDelete, client.Route("conversations", args[0]), nil, "Deleted the conversation "+args[0])
	})
	commands := []*cobra.Command{a.listCommand(), a.showCommand(), a.childrenCommand(), a.exportCommand(), a.importCommand(), waits.command(a), stop, remove}
	commands = append(commands, a.historyCommands()...)
	commands = append(commands, a.modeCommands()...)
	return group("conversation", "Look after conversations", append(commands, a.findingCommands()...)...)
}

func (a *app) showCommand() *cobra.Command {
	var asJSON bool
	command := leaf("show ID", "Show a conversation with its messages", func(ctx context.Context, args []string) (err error) {
		var whole struct {
			contract.Conversation
			Messages []contract.Message `json:"messages"`
		}
		path := client.Route("conversations", args[0])
		if err := a.call(ctx, http.MethodGet, path, nil, &whole.Conversation); err != nil {
			return err
		}
		if whole.Messages, err = fetchAll[contract.Message](ctx, a, path+"/messages?limit=1000"); err != nil {
			return err
		}
		if asJSON {
			return a.out.json(whole)
		}
		a.out.styledf(bold, "%s", cmp.Or(whole.Title, whole.ID))
		a.out.linef("%s in %s, with %s\n%s", whole.Status, whole.WorkDir, cmp.Or(whole.Model, "the default model"), describeUsage(whole.Usage))
		for _, message := range whole.Messages {
			a.showMessage(message)
		}
		return nil
	})
	jsonFlag(command, &asJSON)
	return command
}

func (a *app) showMessage(m contract.Message) {
	if m.About != "" {
		m.Role += " from " + m.About
	} else if m.IsError {
		m.Role += " (error)"
	}
	a.out.styledf(bold, "\n%s #%s", m.Role, m.ID)
	if m.Text != "" {
		a.out.linef("%s", termtext.Indent(m.Text))
	}
	for _, attachment := range m.Attachments {
		a.out.styledf(faint, "  + %s (%s)", attachment.Name, attachment.ID)
	}
	for _, call := range m.ToolCalls {
		a.out.styledf(faint, "  > %s", describeCall(call))
	}
}
