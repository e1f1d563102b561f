package contract

// The events of a conversation's stream. Snapshot, message and turn carry ids.
const (
	EventSnapshot   = "snapshot"   // Snapshot: first, unless the stream resumes, and after a clear
	EventMessage    = "message"    // Message
	EventTurn       = "turn"       // TurnEnd
	EventState      = "state"      // State: never ahead of the messages before it
	EventDraft      = "draft"      // Draft: replaces the reply so far
	EventDelta      = "delta"      // Draft: continues it
	EventRetry      = "retry"      // Retry
	EventToolOutput = "toolOutput" // ToolOutput
	EventNotice     = "notice"     // Notice
	EventDeleted    = "deleted"    // Ref: the last event
)

// The events of an account's feed, which also has [EventDeleted].
const (
	EventConversation = "conversation" // Conversation
	EventUsage        = "usage"        // an empty object
	EventAlerts       = "alerts"       // an empty object: list them again
	EventComputer     = "computer"     // Connection
	EventProject      = "project"      // Ref: list the projects again
	EventPlugin       = "plugin"       // PluginSignal
	EventRetryPolicy  = "retryPolicy"  // Revision: also the first event
)

// State is what a conversation is doing.
type State struct {
	Conversation Conversation `json:"conversation"`
	Waits        []Wait       `json:"waits" nullable:"false"`
	Queued       []Queued     `json:"queued" nullable:"false"`
	Cards        []ShownCard  `json:"cards,omitempty"`
}

// Queued is a message that is accepted and has not entered the journal.
type Queued struct {
	InputID  string `json:"inputId"`
	ClientID string `json:"clientId,omitempty"`
	Text     string `json:"text" doc:"Cut to 1,000 bytes."`
}

// Snapshot replaces all that a client holds of a conversation.
type Snapshot struct {
	State
	Messages []Message `json:"messages" nullable:"false" doc:"The latest 200, oldest first."`
	HasOlder bool      `json:"hasOlder"`
}

// TurnEnd says how a turn ended.
type TurnEnd struct {
	Outcome string   `json:"outcome" enum:"done,stopped,failed"`
	Code    string   `json:"code,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Message *Message `json:"message,omitempty" doc:"How a stop or a failure shows among the messages."`
}

// Draft is text of a reply that is not committed yet.
type Draft struct {
	Attempt   string `json:"attempt"`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}

// Retry says that a request failed, and which model is asked next.
type Retry struct {
	Model  string `json:"model"`
	Reason string `json:"reason"`
	WaitMs int64  `json:"waitMs"`
}

// ToolOutput is a piece of what a running call prints.
type ToolOutput struct {
	CallID string `json:"callId"`
	Text   string `json:"text"`
}

// Notice reports a condition that is not in the journal.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// PluginSignal says that something of a plugin's is different.
type PluginSignal struct {
	Plugin string `json:"plugin"`
	Name   string `json:"name"`
}

// Ref names a thing.
type Ref struct {
	ID string `json:"id"`
}

// Revision names a version of something.
type Revision struct {
	Revision int64 `json:"revision"`
}
