package scripted

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

// Request is a request in terms that do not depend on its format.
type Request struct {
	API    provider.API
	Key    string
	Header http.Header
	Body   []byte

	Model string
	// ReasoningLevel is the effort in lower case, or a budget as a number.
	ReasoningLevel string
	CacheKey       string
	// System has one item a block. The OpenAI formats usually join them.
	System   []string
	Tools    []Tool
	Messages []Message
}

// Tool is a tool that a request offers.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// The roles of a [Message].
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Message is a user's message, one whole reply, or all the results for one reply.
type Message struct {
	Role string
	// Text is the message's texts, with a blank line between them.
	Text      string
	Images    []journal.Image
	Reasoning string
	Calls     []ToolCall
	Results   []ToolResult

	// reasoned is set when reasoning state came back, and was intact.
	reasoned bool
	// unsigned is set when Gemini's first call came back without a signature.
	unsigned bool
}

// ToolResult is the answer to a call.
type ToolResult struct {
	CallID string
	Text   string
	// Images and IsError are set only in formats whose results can carry them.
	Images  []journal.Image
	IsError bool
}

// Replies counts the assistant messages.
func (r Request) Replies() int {
	n := 0
	for _, m := range r.Messages {
		if m.Role == RoleAssistant {
			n++
		}
	}
	return n
}

// Last returns the newest message. An accepted request has at least one.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// ToolNames lists the offered tools in order.
func (r Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Tokens is the request's size as the server counts it: four bytes of text, or a
// thousandth of an image, a token.
func (r Request) Tokens() int {
	const imageBytes = 4000
	if r.Messages == nil {
		return len(r.Body) / 4
	}
	size := 0
	for _, text := range r.System {
		size += len(text)
	}
	for _, tool := range r.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, m := range r.Messages {
		size += len(m.Text) + len(m.Reasoning) + len(m.Images)*imageBytes
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
		for _, result := range m.Results {
			size += len(result.Text) + len(result.Images)*imageBytes
		}
	}
	return (size + 3) / 4
}

// add starts a message.
func (r *Request) add(role string) *Message {
	r.Messages = append(r.Messages, Message{Role: role})
	return &r.Messages[len(r.Messages)-1]
}

// extend returns the last message if it has this role, and otherwise starts one.
func (r *Request) extend(role string) *Message {
	if n := len(r.Messages); n > 0 && r.Messages[n-1].Role == role {
		return &r.Messages[n-1]
	}
	return r.add(role)
}

func (r *Request) addResult(result ToolResult) {
	m := r.extend(RoleTool)
	m.Results = append(m.Results, result)
}

func (m *Message) addText(text string) {
	if m.Text != "" {
		m.Text += "\n\n"
	}
	m.Text += text
}

const cacheMarker = `,"cache_control":{"type":"ephemeral"}`

// Extends reports how later fails to extend earlier: its tools, system blocks
// and messages must each begin with earlier's, byte for byte but for cache markers.
func Extends(earlier, later Request) error {
	if earlier.API != later.API || earlier.Model != later.Model {
		return fmt.Errorf("the model changed from %s (%s) to %s (%s)", earlier.Model, earlier.API, later.Model, later.API)
	}
	before, err := fieldsOf(earlier)
	if err != nil {
		return err
	}
	after, err := fieldsOf(later)
	if err != nil {
		return err
	}
	for _, field := range []string{"tools", "system", "instructions", "systemInstruction", "messages", "input", "contents"} {
		was, is := itemsOf(before[field]), itemsOf(after[field])
		if len(is) < len(was) {
			return fmt.Errorf("%s shrank from %d to %d items", field, len(was), len(is))
		}
		for i := range was {
			if !bytes.Equal(was[i], is[i]) {
				return fmt.Errorf("%s[%d] changed from %.300s to %.300s", field, i, was[i], is[i])
			}
		}
	}
	return nil
}

func fieldsOf(r Request) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(bytes.ReplaceAll(r.Body, []byte(cacheMarker), nil), &fields); err != nil {
		return nil, fmt.Errorf("read the request's body: %w", err)
	}
	return fields, nil
}

// itemsOf treats anything but a list as a list of one.
func itemsOf(value json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if value != nil && json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}
