package command

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

// ofPlugins returns the commands that an account's plugins have for a request.
func (b builtins) ofPlugins(ctx context.Context, r Request) (commands []Command) {
	place, err := b.PlaceOf(ctx, r.Account, r.Conversation)
	if err != nil { // its project is gone, so only what needs none is left
		place, _ = b.PlaceOf(ctx, r.Account, conversations.Conversation{})
	}
	for _, c := range b.Plugins.Commands(ctx, place, access.Grants(r.Account.Plugins).Has) {
		if (err == nil || c.Anywhere) && !slices.ContainsFunc(commands, func(earlier Command) bool { return earlier.Name == c.Name }) {
			commands = append(commands, Command{Name: c.Name, Usage: c.Usage, Description: c.Description, Anywhere: c.Anywhere, Run: b.runner(c, place)})
		}
	}
	return commands
}

func (b builtins) runner(c sdk.SlashCommand, place sdk.Place) func(context.Context, Request) (Result, error) {
	return func(ctx context.Context, r Request) (Result, error) {
		var result sdk.CommandResult
		err := pluginhost.Protect(func() (err error) {
			result, err = c.Run(ctx, place, r.Argument)
			return err
		})
		switch {
		case errors.Is(err, db.ErrUnavailable):
			return Result{}, err
		case err != nil:
			return Result{}, fault.New(fault.Invalid, "command_failed", "/%s: %v", c.Name, err)
		case result.Prompt == "":
			return Result{Text: result.Text}, nil
		case r.Conversation.ID == "":
			return Result{}, needsConversation(c.Name)
		}
		return Result{Text: cmp.Or(result.Text, "Sent.")}, b.Send(ctx, r.Conversation, result.Prompt)
	}
}
