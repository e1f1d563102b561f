package contract

// Command is a slash command.
type Command struct {
	Name        string `json:"name" doc:"Without the slash."`
	Usage       string `json:"usage" doc:"What may follow the name."`
	Description string `json:"description"`
}

// CommandLine runs a slash command.
type CommandLine struct {
	Line           string `json:"line" maxLength:"8192" doc:"As it was typed, with the slash."`
	ConversationID string `json:"conversationId,omitempty"`
}

// CommandResult is a command's answer, which is not journaled.
type CommandResult struct {
	Text           string   `json:"text" doc:"Plain text."`
	ConversationID string   `json:"conversationId,omitempty" doc:"The conversation to show from now on."`
	Choices        []Choice `json:"choices,omitempty"`
	Download       string   `json:"download,omitempty" doc:"A path under the API's prefix, whose answer is to be saved as a file."`
	Draft          string   `json:"draft,omitempty" doc:"Text for the person to edit and send."`
}

// Choice is a command line to offer.
type Choice struct {
	Label   string `json:"label"`
	Detail  string `json:"detail,omitempty"`
	Line    string `json:"line" doc:"What to run when it is chosen."`
	Current bool   `json:"current,omitempty"`
}
