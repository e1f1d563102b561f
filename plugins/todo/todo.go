// Package todo is the plugin with which a model keeps a task list, as a card
// beside its conversation.
package todo

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxTasks, maxTaskRunes = 50, 200

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "todo", Version: "1.0.0", Label: "Task list", Description: "Show the agent's tasks, and how far it has come."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "TodoWrite", Repeatable: true, PlanSafe: true, Deferred: true,
		Description: "Show the person your task list, for work of several steps. Send the whole list whenever it changes. An empty one removes it.",
	}, write))
	return nil
}

type input struct {
	Tasks []task `json:"tasks"`
}

type task struct {
	Text  string `json:"text"`
	State string `json:"state" enum:"pending,active,done"`
}

// Intent needs no approval, since only the card changes.
func (input) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRead} }

func (in input) Validate() error {
	if len(in.Tasks) > maxTasks {
		return fmt.Errorf("a list has at most %d tasks, not %d", maxTasks, len(in.Tasks))
	}
	for i, task := range in.Tasks {
		if strings.TrimSpace(task.Text) == "" || utf8.RuneCountInString(task.Text) > maxTaskRunes {
			return fmt.Errorf("task %d needs a text of 1 to %d characters", i+1, maxTaskRunes)
		}
	}
	return nil
}

func write(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	const key = "tasks"
	if len(in.Tasks) == 0 {
		return sdk.Result{Text: "The list is removed."}, call.Conversation().ShowCard(ctx, key, nil)
	}
	var card sdk.Card
	done := 0
	for _, task := range in.Tasks {
		item := sdk.CardItem{Text: task.Text, State: sdk.ItemState(task.State)}
		if card.Items = append(card.Items, item); item.State == sdk.ItemDone {
			done++
		}
	}
	card.Title = fmt.Sprintf("Tasks: %d of %d done", done, len(in.Tasks))
	return sdk.Result{Text: card.Title}, call.Conversation().ShowCard(ctx, key, &card)
}
