package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/command"
)

func (s *Server) commandRoutes() {
	handle(s, route{id: "listCommands", pattern: "GET /commands", summary: "List the slash commands"}, s.listCommands)
	handle(s, route{id: "runCommand", pattern: "POST /commands", summary: "Run a slash command"}, s.runCommand)
}

func (s *Server) listCommands(context.Context, *none) (*body[contract.List[contract.Command]], error) {
	return all(mapped(s.Commands.List(), func(c command.Command) contract.Command {
		return contract.Command{Name: c.Name, Usage: c.Usage, Description: c.Description}
	}), nil)
}

func (s *Server) runCommand(ctx context.Context, in *body[contract.CommandLine]) (_ *body[contract.CommandResult], err error) {
	var request command.Request
	if request.Account, err = s.account(ctx); err == nil && in.Body.ConversationID != "" {
		request.Conversation, err = s.own(ctx, in.Body.ConversationID)
	}
	if err != nil {
		return nil, err
	}
	result, err := s.Commands.Run(ctx, in.Body.Line, request)
	choices := mapped(result.Choices, func(c command.Choice) contract.Choice { return contract.Choice(c) })
	return reply(contract.CommandResult{Text: result.Text, ConversationID: result.ConversationID, Choices: choices, Draft: result.Draft, Download: result.Download}, err)
}
