package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// chat is Chat Completions, with DeepSeek's reasoning_content and OpenRouter's
// signed reasoning_details and cache markers.
type chat struct{}

type chatRequest struct {
	Model         string
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
	Reasoning           struct{ Effort string }
	CacheKey            string `json:"prompt_cache_key"`
	Tools               []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Messages []chatMessage
}

type chatMessage struct {
	Role    string
	Content stringOr[struct {
		Type, Text string
		ImageURL   struct{ URL string } `json:"image_url"`
		Cache      object               `json:"cache_control"`
	}]
	ReasoningContent *string `json:"reasoning_content"`
	ReasoningDetails []struct {
		Type, Text, Signature string
		Index                 int
	} `json:"reasoning_details"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
		Extra    object `json:"extra_content"`
	} `json:"tool_calls"`
}

func (chat) api() provider.API { return provider.OpenAIChat }

func (chat) key(header http.Header) string {
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

func (c chat) parse(r *Request) error {
	var body chatRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.CacheKey, r.ReasoningLevel = body.Model, body.CacheKey, cmp.Or(body.ReasoningEffort, body.Reasoning.Effort)
	if !body.Stream || !body.StreamOptions.IncludeUsage {
		return errors.New("stream and stream_options.include_usage are required")
	}
	if len(body.CacheKey) > 64 || body.Tools != nil && len(body.Tools) == 0 {
		return errors.New("prompt_cache_key is too long, or tools is an empty list")
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, Tool{tool.Function.Name, tool.Function.Description, tool.Function.Parameters})
	}
	for i, m := range body.Messages {
		if err := c.message(r, m, i == 0); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	return nil
}

func (c chat) message(r *Request, wire chatMessage, first bool) error {
	m := Message{Role: wire.Role}
	for _, part := range wire.Content {
		switch {
		case part.Type == "image_url" && wire.Role == RoleUser:
			if err := m.addImageURL(part.ImageURL.URL); err != nil {
				return err
			}
		case part.Type != "text" && part.Type != "" || part.Text == "":
			return fmt.Errorf("content of type %q is empty, or not allowed for the role %q", part.Type, wire.Role)
		case wire.Role == "system":
			r.System = append(r.System, part.Text)
		default:
			m.addText(part.Text)
		}
	}
	switch {
	case wire.Role == "system" && first:
	case wire.Role == RoleTool && m.Text != "":
		r.addResult(ToolResult{CallID: wire.ToolCallID, Text: m.Text})
	case wire.Role == RoleUser:
		r.Messages = append(r.Messages, m)
	case wire.Role == RoleAssistant:
		return c.assistant(r, wire, m)
	default:
		return fmt.Errorf("a message with the role %q is empty, or not allowed here", wire.Role)
	}
	return nil
}

func (chat) assistant(r *Request, wire chatMessage, m Message) error {
	for _, call := range wire.ToolCalls {
		m.Calls = append(m.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	if wire.ReasoningContent != nil {
		m.Reasoning = *wire.ReasoningContent
	}
	for _, detail := range wire.ReasoningDetails {
		if detail.Text != m.Reasoning || detail.Signature != sign(*r, detail.Text) {
			return errors.New("invalid signature in reasoning_details")
		}
		m.reasoned = true
	}
	r.Messages = append(r.Messages, m)
	return nil
}

func (chat) failure(f Refusal) (int, object) {
	kind, code := "invalid_request_error", map[Reason]any{
		ReasonKey: "invalid_api_key", ReasonModel: "model_not_found", ReasonOverflow: "context_length_exceeded",
	}[f.Reason]
	switch {
	case f.Status == http.StatusTooManyRequests:
		kind, code = "requests", "rate_limit_exceeded"
	case f.Status == http.StatusUnauthorized:
		code = "invalid_api_key"
	case f.Status == http.StatusPaymentRequired:
		code = "insufficient_quota"
	case f.Status >= 500 || f.Status == http.StatusRequestTimeout:
		kind, code = "server_error", "server_error"
	}
	return f.Status, object{"error": object{"message": f.Message, "type": kind, "param": nil, "code": code}}
}

func (chat) model(id string, window int) object {
	return object{"object": "model", "id": id, "context_length": window}
}

func (chat) modelList(models []object) object { return object{"object": "list", "data": models} }

type chatStream struct {
	out     *events
	request Request
	usage   tokens
	called  bool
}

func (chat) stream(out *events, r Request, usage tokens) streamer {
	s := &chatStream{out: out, request: r, usage: usage}
	s.delta(object{"role": "assistant", "content": ""}, nil)
	return s
}

func (s *chatStream) chunk(choices ...object) object {
	return object{"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "model": s.request.Model, "choices": append([]object{}, choices...)}
}

func (s *chatStream) delta(delta object, finishReason any) {
	s.out.data(s.chunk(object{"index": 0, "delta": delta, "finish_reason": finishReason}))
}

func (s *chatStream) reasoning(text string) {
	s.delta(object{"reasoning_content": text, "reasoning_details": []object{{"type": "reasoning.text", "index": 0, "text": text}}}, nil)
	s.delta(object{"reasoning_details": []object{{"type": "reasoning.text", "index": 0, "signature": sign(s.request, text)}}}, nil)
}

func (s *chatStream) text(piece string) { s.delta(object{"content": piece}, nil) }

func (s *chatStream) call(index int, call ToolCall) {
	s.called = true
	s.delta(object{"tool_calls": []object{{"index": index, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
	for _, half := range halves(call.Arguments) {
		s.delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": half}}}}, nil)
	}
}

func (s *chatStream) finish(length bool) {
	reason := "stop"
	if length {
		reason = "length"
	} else if s.called {
		reason = "tool_calls"
	}
	s.delta(object{}, reason)
	last := s.chunk()
	last["usage"] = openAIUsage(s.usage, "prompt", "completion")
	s.out.data(last)
	s.out.pending.WriteString("data: [DONE]\n\n")
}

func (s *chatStream) fail(f Refusal) {
	_, body := chat{}.failure(f)
	s.out.data(body)
}

// openAIUsage serves both OpenAI formats, which name the two sides differently.
func openAIUsage(u tokens, in, out string) object {
	usage := object{
		in + "_tokens": u.Prompt(), in + "_tokens_details": object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		out + "_tokens": u.Output, out + "_tokens_details": object{"reasoning_tokens": u.Reasoning},
		"total_tokens": u.Prompt() + u.Output,
	}
	if u.Cost != nil {
		usage["cost"] = float64(*u.Cost) / 1e6
	}
	return usage
}
