package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/elowend/elowen/internal/conversation"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/conversations"
)

// defaultLevel leaves the reasoning level to the model.
const defaultLevel = "default"

func (b builtins) set(ctx context.Context, r Request, change conversations.Change) (conversations.Conversation, error) {
	return b.Change(ctx, r.Account, r.Conversation, conversation.Change{Change: change})
}

func (b builtins) model(ctx context.Context, r Request) (Result, error) {
	if r.Argument != "" {
		c, err := b.set(ctx, r, conversations.Change{Model: &r.Argument})
		return say("The model is %s, from the next turn.", c.Model), err
	}
	models, err := b.Door.ModelsFor(ctx, r.Account)
	if err == nil && len(models) == 0 {
		_, err = b.Door.ResolveFor(ctx, r.Account, "") // which says why
		return Result{}, cmp.Or[error](err, door.ErrNoProvider)
	}
	current, _ := b.ChooseModel(ctx, r.Account, r.Conversation.Model, "") // empty if it is gone
	result := say("Choose a model.")
	for _, m := range models {
		choice := Choice{Label: m.Ref(), Line: "/model " + m.Ref(), Current: m.Ref() == current}
		if m.ContextWindow > 0 {
			choice.Detail = fmt.Sprintf("%dk context", m.ContextWindow/1000)
		}
		result.Choices = append(result.Choices, choice)
	}
	return result, err
}

func (b builtins) reasoning(ctx context.Context, r Request) (Result, error) {
	if level := strings.ToLower(r.Argument); level != "" {
		if level == defaultLevel {
			level = ""
		}
		_, err := b.set(ctx, r, conversations.Change{ReasoningLevel: &level})
		return say("Reasoning is %s, from the next turn.", cmp.Or(level, defaultLevel)), err
	}
	target, err := b.Door.ResolveFor(ctx, r.Account, r.Conversation.Model)
	if err != nil {
		return Result{}, err
	} else if len(target.Model.ReasoningLevels) == 0 {
		return say("%s has no reasoning levels.", target.Model.Ref()), nil
	}
	result, current := say("Choose a reasoning level."), cmp.Or(r.Conversation.ReasoningLevel, defaultLevel)
	for _, level := range append([]string{defaultLevel}, target.Model.ReasoningLevels...) {
		result.Choices = append(result.Choices, Choice{Label: level, Line: "/reasoning " + level, Current: level == current})
	}
	return result, nil
}

func (b builtins) yolo(ctx context.Context, r Request) (Result, error) {
	wanted := cmp.Or(strings.ToLower(r.Argument), onOrOff(!r.Conversation.Yolo))
	if wanted != "on" && wanted != "off" {
		return Result{}, badArgument("/yolo takes on or off, or nothing to switch over")
	}
	c, err := b.set(ctx, r, conversations.Change{Yolo: new(wanted == "on")})
	if c.Yolo {
		return say("Yolo is on: whatever would ask is allowed. Deny rules still hold."), err
	}
	return say("Yolo is off."), err
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// cd goes to the project's own directory if it is given none.
func (b builtins) cd(ctx context.Context, r Request) (Result, error) {
	place := project.Place{ProjectID: r.Conversation.ProjectID}
	if r.Argument != "" {
		place = project.Place{WorkDir: directory(r)}
	}
	c, err := b.Change(ctx, r.Account, r.Conversation, conversation.Change{Place: place})
	return say("Working in %s.", c.WorkDir), err
}

// directory reads a path as people type it. Only an administrator has the
// daemon's home directory.
func directory(r Request) string {
	dir := r.Argument
	if last := len(dir) - 1; last > 1 && dir[0] == dir[last] && (dir[0] == '"' || dir[0] == '\'') {
		dir = dir[1:last]
	}
	if home, err := os.UserHomeDir(); err == nil && r.Account.Admin && (dir == "~" || strings.HasPrefix(dir, "~/")) {
		return filepath.Join(home, dir[1:])
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(r.Conversation.WorkDir, dir)
}

func (b builtins) rename(ctx context.Context, r Request) (Result, error) {
	c, err := b.set(ctx, r, conversations.Change{Title: &r.Argument})
	return say("Renamed to: %s", c.Title), err
}
