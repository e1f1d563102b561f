package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

// modeCommands run slash commands, so that their words are the same everywhere.
func (a *app) modeCommands() []*cobra.Command {
	slash := func(name, usage, summary string) *cobra.Command {
		return leaf(name+" ID "+usage, summary, func(ctx context.Context, args []string) error {
			var result contract.CommandResult
			line := contract.CommandLine{ConversationID: args[0], Line: "/" + name + " " + strings.Join(args[1:], " ")}
			err := a.call(ctx, http.MethodPost, "/commands", line, &result)
			if err == nil {
				a.out.linef("%s", result.Text)
			}
			return err
		})
	}
	return []*cobra.Command{
		slash("plan", "[WORDS...]", "Switch plan mode on or off, or have a task planned"),
		slash("goal", "[WORDS...]", "Show or set the goal, or pause, resume, done, clear or budget it"),
		slash("compact", "[GUIDANCE...]", "Have the older messages summarised"),
	}
}

func (a *app) answerCommand() *cobra.Command {
	var reason, planFile string
	command := leaf("answer WAIT once|always|approve|deny|value [TEXT]", "Answer an approval, a plan or a view, or decline a question", func(ctx context.Context, args []string) error {
		answer := contract.WaitAnswer{Decision: strings.ToLower(args[1]), Reason: reason}
		done := "Answered " + answer.Decision
		switch {
		case answer.Decision == "value" && len(args) == 3:
			answer, done = contract.WaitAnswer{Value: &args[2]}, "Answered"
		case len(args) == 3 || !slices.Contains([]string{once, always, approve, deny}, answer.Decision):
			return usagef("the answer is once, always, approve, deny, or value with a text, not %q", strings.Join(args[1:], " "))
		}
		if planFile != "" {
			saved, err := os.ReadFile(planFile)
			if err != nil {
				return fmt.Errorf("read the plan: %w", err)
			} else if answer.Plan = textfile.Normalize(textfile.Text(saved)); strings.TrimSpace(answer.Plan) == "" {
				return fmt.Errorf("the plan in %s is empty", planFile)
			}
		}
		return a.change(ctx, http.MethodPost, client.Route("waits", args[0], "answer"), answer, done)
	})
	command.Flags().StringVar(&reason, "reason", "", "the `TEXT` that the model is told with a denial")
	command.Flags().StringVar(&planFile, "plan", "", "approve your own version of a plan, from this `FILE`")
	return command
}
