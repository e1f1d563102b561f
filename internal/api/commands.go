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

func (s *Server) commandRequest(ctx context.Context, conversationID string) (request command.Request, err error) {
	if request.Account, err = s.account(ctx); err == nil && conversationID != "" {
		request.Conversation, err = s.own(ctx, conversationID)
	}
	return request, err
}

type commandList struct {
	ConversationID string `query:"conversationId" doc:"Adds those of its project."`
}

func (s *Server) listCommands(ctx context.Context, in *commandList) (*body[contract.List[contract.Command]], error) {
	request, err := s.commandRequest(ctx, in.ConversationID)
	if err != nil {
		return nil, err
	}
	return all(mapped(s.Commands.List(ctx, request), func(c command.Command) contract.Command {
		return contract.Command{Name: c.Name, Usage: c.Usage, Description: c.Description}
	}), nil)
}

func (s *Server) runCommand(ctx context.Context, in *body[contract.CommandLine]) (*body[contract.CommandResult], error) {
	request, err := s.commandRequest(ctx, in.Body.ConversationID)
	if err != nil {
		return nil, err
	}
	result, err := s.Commands.Run(ctx, in.Body.Line, request)
	choices := mapped(result.Choices, func(c command.Choice) contract.Choice { return contract.Choice(c) })
	return reply(contract.CommandResult{Text: result.Text, ConversationID: result.ConversationID, Choices: choices, Draft: result.Draft, Download: result.Download}, err)
}
