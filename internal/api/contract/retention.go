package contract

import "time"

// RequestLog is the requests of a conversation's turns, or some chores.
type RequestLog struct {
	ID             string    `json:"id" doc:"A conversation's id for its turns, ID.chores for its other requests, or account.N."`
	Chores         bool      `json:"chores" doc:"Its requests were made outside a turn, and each stands alone."`
	ConversationID string    `json:"conversationId,omitempty"`
	Title          string    `json:"title,omitempty"`
	Username       string    `json:"username,omitempty" doc:"Absent for the instance's own work."`
	Requests       int64     `json:"requests"`
	StoredBytes    int64     `json:"storedBytes"`
	LastAt         time.Time `json:"lastAt"`
}

// LoggedRequest describes one request to a provider.
type LoggedRequest struct {
	Number   int64        `json:"number"`
	At       time.Time    `json:"at" doc:"When it ended."`
	Purpose  string       `json:"purpose"`
	Model    string       `json:"model"`
	Failed   bool         `json:"failed"`
	Bytes    int          `json:"bytes"`
	Segments int          `json:"segments"`
	Shared   int          `json:"shared" doc:"How many of its first segments the request before had too."`
	Break    *PrefixBreak `json:"break,omitempty" doc:"Absent if it begins with all of the request before."`
	Usage    *Usage       `json:"usage,omitempty"`
}

// PrefixBreak is where a request stops sharing the one before it.
type PrefixBreak struct {
	Segment string   `json:"segment" doc:"The name of the first that differs."`
	Reasons []string `json:"reasons" nullable:"false" doc:"Such as compaction, clear, rewind, model, mode, tools, loaded or fallback. Empty if none is recorded, or the request before has expired."`
}

// RequestSegment is one part of a request, without cache markers and closing brackets.
type RequestSegment struct {
	Index int    `json:"index"`
	Name  string `json:"name" doc:"options, tools, system or message N; body if the request is of one piece."`
	Text  string `json:"text"`
}

// RetentionOutlook is what is stored, and what retention would do now.
type RetentionOutlook struct {
	ArchiveAfterDays float64 `json:"archiveAfterDays"`
	RequestLogDays   float64 `json:"requestLogDays"`
	Archives         int64   `json:"archives"`
	ArchiveBytes     int64   `json:"archiveBytes"`
	Requests         int64   `json:"requests"`
	RequestBytes     int64   `json:"requestBytes" doc:"The exact size of the request log, before compression."`
	DueConversations int64   `json:"dueConversations"`
	DueEntries       int64   `json:"dueEntries"`
	DueEntryBytes    int64   `json:"dueEntryBytes"`
	DueRequests      int64   `json:"dueRequests"`
}

// RetentionOutcome is what one round of retention did.
type RetentionOutcome struct {
	Archived int64              `json:"archived" doc:"Conversations."`
	Expired  int64              `json:"expired" doc:"Requests."`
	Failures []RetentionFailure `json:"failures" nullable:"false"`
	More     bool               `json:"more" doc:"Its time ran out: ask again for the rest."`
}

// RetentionFailure is a conversation or a request log that stays as it was.
type RetentionFailure struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}
