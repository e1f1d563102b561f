package sdk

import "context"

// SlashCommand is a line that people can type in every client.
type SlashCommand struct {
	// Name has no slash: a lower-case letter, then those, digits, ":", "_" and "-".
	// Elowen's own commands come first.
	Name string
	// Usage says what may follow the name. Without one, nothing may.
	Usage       string
	Description string
	// Anywhere lets it run outside a conversation, where its place has only a sender.
	Anywhere bool
	// Run gets the rest of the line. Its error is shown.
	Run func(ctx context.Context, place Place, argument string) (CommandResult, error)
}

// CommandResult is a slash command's answer.
type CommandResult struct {
	// Text is shown to the person alone.
	Text string
	// Prompt, if set, is sent to the conversation as the person's message.
	Prompt string
}
