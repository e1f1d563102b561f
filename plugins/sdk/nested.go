package sdk

import "encoding/json"

// MaxNestedCalls bounds the calls that one call makes through [Result.Calls].
const MaxNestedCalls = 1000

// NestedCall is a call that a tool makes as the model would. It passes the same
// gate, may wait for a person, and is journaled under its parent.
type NestedCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// Answers is what has come of a call's nested calls.
type Answers struct {
	// Count is how many have been answered in all. A tool can be run twice with the same.
	Count int
	// Latest answers those of its last result, in order.
	Latest []NestedResult
}

// NestedResult answers a [NestedCall]. A text over 1 MiB is stored, as a model's is over its limit.
type NestedResult struct {
	Text    string `json:"text"`
	IsError bool   `json:"isError,omitempty"`
}
