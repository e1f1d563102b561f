package contract

// ListedConversation is a conversation with what only a list says of it and its sub-agents.
type ListedConversation struct {
	Conversation
	Owner               string `json:"owner" doc:"The account's name."`
	SinceReset          Spent  `json:"sinceReset" doc:"What it has used since its account's spend was last reset."`
	OpenWaits           int    `json:"openWaits"`
	PlanSubmitted       bool   `json:"planSubmitted" doc:"A plan waits for approval."`
	RecoveringWorkflows int    `json:"recoveringWorkflows" doc:"Those with a node that was resumed after a crash, and has yet to finish a step."`
}

// Spent adds up usage.
type Spent struct {
	Tokens int64  `json:"tokens" doc:"In, cached and out."`
	Cost   *int64 `json:"cost" doc:"In micro-dollars. Null when a price is unknown."`
}

// NewFork copies a conversation.
type NewFork struct {
	MessageID string `json:"messageId,omitempty" doc:"The last message to copy. By default all are."`
	Title     string `json:"title,omitempty" doc:"At most 120 characters."`
}

// Rewind takes a message, and all that follows it, out of a conversation.
type Rewind struct {
	RestoreFiles bool `json:"restoreFiles,omitempty" doc:"Also take back what Write and Edit have changed since."`
}

// Resend is a rewind, and a message in place of the first that it takes out.
type Resend struct {
	Rewind
	Text        string   `json:"text" required:"false" doc:"At most 1 MiB."`
	ClientID    string   `json:"clientId,omitempty" doc:"It is done once for each, so it is safe to repeat."`
	Attachments []string `json:"attachments,omitzero" required:"false" maxItems:"20" doc:"Ids of uploads. By default those of the old message."`
}

// Rewound says what a rewind has done.
type Rewound struct {
	Text     string   `json:"text,omitempty" doc:"That of the message, if you had written it."`
	Restored []string `json:"restored" nullable:"false" doc:"The files that were put back or removed."`
	InputID  string   `json:"inputId,omitempty" doc:"That of the message that was sent in its place."`
}

// ChangedFile is one that a rewind could restore.
type ChangedFile struct {
	Path string `json:"path"`
}

// NewUpload announces a file that arrives in parts.
type NewUpload struct {
	Name string `json:"name" minLength:"1"`
	Size int64  `json:"size" minimum:"0" doc:"In bytes, up to 100 MiB."`
}

// Upload is a file that arrives in parts.
type Upload struct {
	ID         string      `json:"id"`
	Size       int64       `json:"size"`
	Offset     int64       `json:"offset" doc:"How many bytes are stored. The next part begins here."`
	Attachment *Attachment `json:"attachment,omitempty" doc:"Set once all are."`
}
