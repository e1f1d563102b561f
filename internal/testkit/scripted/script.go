package scripted

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/elowend/elowen/internal/journal"
)

// Script answers a request that the server has accepted. It is called
// concurrently, and may block.
type Script func(Request) Response

// Response is what a model says. The zero value is an empty reply.
type Response struct {
	// Reasoning comes first, and is signed where the format signs it.
	Reasoning string
	// Text is the first piece of text.
	Text string
	// Hold, if not nil, stops the stream after Text until it is closed or the
	// client leaves.
	Hold <-chan struct{}
	// More is further pieces of text, each sent Pace after the one before.
	More []string
	Pace time.Duration
	// Calls follow the text.
	Calls []ToolCall
	// Usage replaces the estimate of four bytes a token. Its Cost is sent only
	// in the two OpenAI formats, as gateways do.
	Usage *journal.Usage
	// Length ends the reply as the output limit would.
	Length bool
	// Cut breaks the connection where the finish reason would come.
	Cut bool

	// Status, if not zero, makes this a failure with Message, in the vendor's
	// shape. RetryAfter is the header's value.
	Status     int
	Message    string
	RetryAfter string
	// MidStream sends the failure inside a 200 stream, after the text and calls.
	MidStream bool

	unscripted bool
}

// ToolCall is a call, in a response or in a request's history.
type ToolCall struct {
	// ID is made up by the server when a response leaves it empty.
	ID   string
	Name string
	// Arguments is sent as it is, valid JSON or not. Gemini cannot carry
	// invalid JSON, and sends it as a string where the object should be.
	Arguments string
}

// Text is a reply that only says something.
func Text(text string) Response { return Response{Text: text} }

// Call is a reply with one call, whose arguments are args as JSON; nil is "{}".
func Call(name string, args any) Response {
	if args == nil {
		return RawCall(name, "{}")
	}
	return RawCall(name, string(marshal(args)))
}

// RawCall is a reply with one call, whose arguments are exactly this text.
func RawCall(name, arguments string) Response {
	return Response{Calls: []ToolCall{{Name: name, Arguments: arguments}}}
}

// Calls joins replies made by [Call] or [RawCall] into one.
func Calls(calls ...Response) Response {
	var all Response
	for _, call := range calls {
		all.Calls = append(all.Calls, call.Calls...)
	}
	return all
}

// Fail is an HTTP error.
func Fail(status int, message string) Response { return Response{Status: status, Message: message} }

// Always gives every request the same response.
func Always(response Response) Script { return func(Request) Response { return response } }

// Sequence picks a response by the number of replies in the request, so a
// repeated request gets the same answer. A request past the end is refused.
func Sequence(responses ...Response) Script {
	return func(r Request) Response { return pick(responses, r.Replies()) }
}

// InOrder gives the nth request the nth response, whatever it holds, which suits
// a failure followed by its retry. A request past the end is refused.
func InOrder(responses ...Response) Script {
	var served atomic.Int64
	return func(Request) Response { return pick(responses, int(served.Add(1))-1) }
}

func pick(responses []Response, i int) Response {
	if i >= len(responses) {
		return Response{unscripted: true, Message: fmt.Sprintf("response %d was asked for, and the script has %d", i+1, len(responses))}
	}
	return responses[i]
}

// object is a JSON object that the server sends.
type object = map[string]any

func marshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("scripted: marshal %T: %v", value, err))
	}
	return data
}
