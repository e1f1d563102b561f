package subagent

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed delegate.md
var delegateDescription string

const (
	defaultReadRunes = 8000
	maxReadRunes     = 50_000
	defaultListed    = 20
	maxListed        = 500
)

func delegateTools() []sdk.Tool {
	return []sdk.Tool{
		sdk.NewTool(acts("Delegate", delegateDescription), delegate),
		sdk.NewTool(acts("DelegateContinue", "Send a message to one of your sub-agents: an idle one starts again with its history, a busy one is steered. "+
			"write_access lifts read_only from an idle one."), continueChild),
		sdk.NewTool(looks("DelegateRead", "Read a sub-agent's latest result, by characters: 8000 by default, 50000 at most."), read),
		sdk.NewTool(looks("DelegateList", "List your sub-agents, newest first."), list),
		sdk.NewTool(looks("DelegateModels", "List the models, thinking levels and types that sub-agents can have."), models),
		sdk.NewTool(acts("DelegateStop", "Stop a sub-agent and all under it."), stop),
	}
}

type delegateInput struct {
	unasked
	sdk.Task
	Name       string `json:"name,omitempty"`
	Background *bool  `json:"background,omitempty"`
}

func delegate(ctx context.Context, call sdk.Call, in delegateInput) (sdk.Result, error) {
	handle, err := call.Agents().Start(ctx, in.Name, in.Task, inForeground(in.Background))
	return report(handle, err, "The sub-agent is working in the background. Its result will arrive as an event.")
}

type continueInput struct {
	unasked
	ID          string `json:"id"`
	Message     string `json:"message"`
	Background  *bool  `json:"background,omitempty"`
	Model       string `json:"model,omitempty"`
	WriteAccess bool   `json:"write_access,omitempty"`
}

func continueChild(ctx context.Context, call sdk.Call, in continueInput) (sdk.Result, error) {
	handle, err := call.Agents().Continue(ctx, sdk.Continuation{
		ID: in.ID, Message: in.Message, Model: in.Model, WriteAccess: in.WriteAccess, Foreground: inForeground(in.Background),
	})
	return report(handle, err, "The sub-agent has your message. Its result will arrive as an event.")
}

type readInput struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

func (in readInput) Validate() error {
	if in.Offset < 0 || in.Limit < 0 || in.Limit > maxReadRunes {
		return fmt.Errorf("offset cannot be negative, and limit is from 1 to %d characters", maxReadRunes)
	}
	return nil
}

func read(ctx context.Context, call sdk.Call, in readInput) (sdk.Result, error) {
	child, text, err := call.Agents().Read(ctx, in.ID)
	if err != nil {
		return sdk.Result{}, err
	}
	runes := []rune(text)
	if in.Offset > len(runes) {
		return sdk.Result{}, fmt.Errorf("offset %d is past the end: the result has %d characters", in.Offset, len(runes))
	}
	page := runes[in.Offset:min(len(runes), in.Offset+cmp.Or(in.Limit, defaultReadRunes))]
	for len(string(page)) > call.InlineLimit() { // or the page itself would be stored
		page = page[:len(page)*9/10]
	}
	result := sdk.Result{Text: string(page)}
	if end := in.Offset + len(page); end < len(runes) {
		result.Note = fmt.Sprintf("[%s; %d of %d characters read; go on with offset %d]", child.Status, end, len(runes), end)
	} else if child.Status != "done" {
		result.Note = "[" + child.Status + "]"
	}
	return result, nil
}

type listInput struct {
	Limit int `json:"limit,omitempty"`
}

func (in listInput) Validate() error {
	if in.Limit < 0 || in.Limit > maxListed {
		return fmt.Errorf("limit is from 1 to %d", maxListed)
	}
	return nil
}

func list(ctx context.Context, call sdk.Call, in listInput) (sdk.Result, error) {
	children, err := call.Agents().List(ctx, cmp.Or(in.Limit, defaultListed))
	var text strings.Builder
	for _, child := range children {
		fmt.Fprintf(&text, "%s\t%s\t%s\n", child.ID, child.Status, child.Name)
	}
	return sdk.Result{Text: cmp.Or(text.String(), "You have no sub-agents.")}, err
}

func models(ctx context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
	offer, err := call.Agents().Offer(ctx)
	var text strings.Builder
	text.WriteString("Models, with their thinking levels:\n")
	for _, model := range offer.Models {
		fmt.Fprintf(&text, "- %s: %s\n", model.Name, cmp.Or(strings.Join(model.ThinkingLevels, ", "), "none"))
	}
	text.WriteString("\nTypes:\n")
	for _, kind := range offer.Types {
		fmt.Fprintf(&text, "- %s: %s\n", kind.Name, kind.Description)
	}
	return sdk.Result{Text: text.String()}, err
}

type stopInput struct {
	unasked
	ID string `json:"id"`
}

func stop(ctx context.Context, call sdk.Call, in stopInput) (sdk.Result, error) {
	return sdk.Result{Text: "The sub-agent is not working any more."}, call.Agents().Stop(ctx, in.ID)
}
