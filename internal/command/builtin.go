package command

import "github.com/elowend/elowen/internal/conversation"

// builtins has the commands of every instance.
type builtins struct{ *conversation.Service }

// NewRegistry returns a registry with the built-in commands.
func NewRegistry(service *conversation.Service) *Registry {
	b := builtins{service}
	r := &Registry{more: b.ofPlugins}
	r.commands = []Command{
		{Name: "new", Usage: "[title]", Description: "Start another conversation, in the same place", Anywhere: true, Run: b.start},
		{Name: "clear", Description: "Empty this conversation", Run: b.clear},
		{Name: "fork", Usage: "[title]", Description: "Go on in a copy of this conversation", Run: b.fork},
		{Name: "rewind", Usage: "[message [files|keep]]", Description: "Go back to before one of your messages", Run: b.rewind},
		{Name: "edit", Usage: "text", Description: "Replace your last message, and have it answered anew", Run: b.edit},
		{Name: "retry", Description: "Go on with a turn that failed", Run: b.retry},
		{Name: "stop", Description: "End the turn, with its jobs, sub-agents and workflows", Run: b.stop},
		{Name: "status", Description: "Show the model, directory, context and cost", Run: b.status},
		{Name: "model", Usage: "[provider/model]", Description: "Choose the model", Run: b.model},
		{Name: "reasoning", Usage: "[level|default]", Description: "Choose how hard the model thinks", Run: b.reasoning},
		{Name: "yolo", Usage: "[on|off]", Description: "Allow whatever would ask, or ask again", Run: b.yolo},
		{Name: "plan", Usage: "[on|off|task]", Description: "Plan before anything is changed, or go back to building", Run: b.plan},
		{Name: "goal", Usage: "[goal|draft goal|budget turns $money|pause|resume|done|clear]", Description: "Have the agent work on by itself until a goal is reached", Run: b.goal},
		{Name: "subgoal", Usage: "text", Description: "Add a step to the goal", Run: b.subgoal},
		{Name: "compact", Usage: "[guidance]", Description: "Summarise the older messages to make room", Run: b.compact},
		{Name: "cd", Usage: "[directory]", Description: "Work in another directory", Run: b.cd},
		{Name: "rename", Usage: "title", Description: "Name this conversation", Run: b.rename},
		{Name: "pin", Description: "Pin this conversation, or unpin it", Run: b.pin},
		{Name: "resume", Usage: "[id|part of a title]", Description: "Go back to a conversation", Anywhere: true, Run: b.resume},
		{Name: "export", Usage: "[markdown|html|jsonl]", Description: "Save this conversation as a file", Run: b.export},
		{Name: "tools", Description: "List the tools that the model has", Anywhere: true, Run: b.tools},
		{Name: "help", Description: "List the commands", Anywhere: true, Run: r.help},
	}
	r.commands = append(r.commands, b.memoryCommands()...)
	return r
}
