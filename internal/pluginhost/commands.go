package pluginhost

import (
	"context"
	"fmt"
	"regexp"

	"github.com/elowend/elowen/plugins/sdk"
)

var commandName = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)

func checkCommand(c sdk.SlashCommand) error {
	if !commandName.MatchString(c.Name) || c.Run == nil {
		return fmt.Errorf("command %q: it needs a name that matches %s, and Run", c.Name, commandName)
	}
	return nil
}

func (h *host) AddCommand(command sdk.SlashCommand) {
	if err := checkCommand(command); err != nil {
		h.reject("%w", err)
	}
	h.AddCommandSource(func(context.Context, sdk.Place) ([]sdk.SlashCommand, error) { return []sdk.SlashCommand{command}, nil })
}

func (h *host) AddCommandSource(source func(context.Context, sdk.Place) ([]sdk.SlashCommand, error)) {
	add(h, &h.commandSources, source)
}

// Commands returns the slash commands of an account's plugins. A source that
// fails costs only its own.
func (r *Registry) Commands(ctx context.Context, place sdk.Place, granted Granted) (commands []sdk.SlashCommand) {
	for h := range r.runningFor(granted) {
		for _, source := range h.commandSources {
			h.attempt(ctx, "listing commands", func() error {
				found, err := source(ctx, place)
				for _, command := range found {
					if checkCommand(command) == nil {
						commands = append(commands, command)
					}
				}
				return err
			})
		}
	}
	return commands
}
