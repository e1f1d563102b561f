package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elowend/elowen/plugins/sdk"
)

// commands offers the prompts of the servers that a person is granted whole.
func (p *plugin) commands(ctx context.Context, place sdk.Place) (commands []sdk.SlashCommand, _ error) {
	p.mu.Lock()
	servers := p.known
	p.mu.Unlock()
	if !slices.ContainsFunc(servers, func(s server) bool { return len(s.Offer.Prompts) > 0 }) {
		return nil, nil
	}
	account, err := p.accountOf(ctx, place.Sender)
	if err != nil {
		return nil, err
	}
	for _, s := range servers {
		for _, prompt := range s.Offer.Prompts {
			if account.hasAllOf(s) {
				commands = append(commands, p.command(s, prompt))
			}
		}
	}
	return commands, nil
}

func commandName(s server, prompt *protocol.Prompt) string {
	return strings.ToLower("mcp:" + s.Name + ":" + plain(prompt.Name))
}

func (p *plugin) command(s server, prompt *protocol.Prompt) sdk.SlashCommand {
	wanted := slices.DeleteFunc(slices.Clone(prompt.Arguments), func(a *protocol.PromptArgument) bool { return a == nil })
	var usage []string
	for _, argument := range wanted {
		if name := strings.ToUpper(argument.Name); argument.Required {
			usage = append(usage, name)
		} else {
			usage = append(usage, "["+name+"]")
		}
	}
	run := func(ctx context.Context, place sdk.Place, line string) (sdk.CommandResult, error) {
		arguments, err := promptArguments(wanted, line)
		if err != nil {
			return sdk.CommandResult{}, err
		}
		var out rendering
		err = p.use(ctx, s, place, s.TrustReadOnly, func(ctx context.Context, c *session) error {
			answer, err := c.GetPrompt(ctx, &protocol.GetPromptParams{Name: prompt.Name, Arguments: arguments})
			if err != nil {
				return err
			}
			for _, message := range answer.Messages {
				if message != nil {
					out.add(message.Content)
				}
			}
			return nil
		})
		if err == nil && strings.TrimSpace(out.Text) == "" {
			err = fmt.Errorf("the prompt %s has no text", prompt.Name)
		}
		return sdk.CommandResult{Prompt: out.Text}, err
	}
	return sdk.SlashCommand{Name: commandName(s, prompt), Usage: strings.Join(usage, " "), Description: prompt.Description, Run: run}
}

// promptArguments gives each a word or a text in double quotes, and the last the rest.
func promptArguments(wanted []*protocol.PromptArgument, line string) (map[string]string, error) {
	arguments := map[string]string{}
	for i, argument := range wanted {
		line = strings.TrimSpace(line)
		value, rest, _ := strings.Cut(line, " ")
		isLast := i == len(wanted)-1
		if quoted, after, closed := strings.Cut(strings.TrimPrefix(line, `"`), `"`); closed && line[0] == '"' && (!isLast || after == "") {
			value, rest = quoted, after
		} else if isLast {
			value = line
		}
		if line = rest; value != "" {
			arguments[argument.Name] = value
		} else if argument.Required {
			return nil, fmt.Errorf("%s is missing", strings.ToUpper(argument.Name))
		}
	}
	return arguments, nil
}
