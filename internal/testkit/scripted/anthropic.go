package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

type anthropic struct{}

type anthropicRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	Thinking  struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	OutputConfig struct{ Effort string } `json:"output_config"`
	System       stringOr[anthropicBlock]
	Tools        []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
		Cache             object          `json:"cache_control"`
	}
	Messages []struct {
		Role    string
		Content stringOr[anthropicBlock]
	}
}

type anthropicBlock struct {
	Type, Text, Thinking, Signature, ID, Name string

	Input  json.RawMessage
	Source struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   stringOr[anthropicBlock]
	Cache     object `json:"cache_control"`
}

func (anthropic) api() provider.API { return provider.Anthropic }

func (anthropic) key(header http.Header) string { return header.Get("X-Api-Key") }

func (a anthropic) parse(r *Request) error {
	var body anthropicRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.ReasoningLevel = body.Model, body.OutputConfig.Effort
	switch budget := body.Thinking.Budget; {
	case r.Header.Get("Anthropic-Version") == "" || body.MaxTokens < 1 || !body.Stream:
		return errors.New("the anthropic-version header, max_tokens and stream are required")
	case body.Thinking.Type == "enabled" && (budget < 1024 || budget >= body.MaxTokens):
		return errors.New("thinking.budget_tokens must be at least 1024 and less than max_tokens")
	case budget > 0:
		r.ReasoningLevel = strconv.Itoa(budget)
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, Tool{tool.Name, tool.Description, tool.Schema})
	}
	if err := a.content(&Message{}, body.System...); err != nil {
		return fmt.Errorf("system: %w", err)
	}
	for _, block := range body.System {
		r.System = append(r.System, block.Text)
	}
	for i, m := range body.Messages {
		err := fmt.Errorf("role %q is unknown, or its content is empty", m.Role)
		if len(m.Content) > 0 && m.Role == RoleUser {
			err = a.user(r, m.Content)
		} else if len(m.Content) > 0 && m.Role == RoleAssistant {
			err = a.assistant(r, m.Content)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

func (a anthropic) user(r *Request, blocks []anthropicBlock) error {
	if blocks[0].Type == "tool_result" {
		r.add(RoleTool) // all results of a reply belong in one message
	}
	for ; len(blocks) > 0 && blocks[0].Type == "tool_result"; blocks = blocks[1:] {
		var content Message
		if err := a.content(&content, blocks[0].Content...); err != nil {
			return err
		}
		if blocks[0].IsError && (content.Text == "" || content.Images != nil) {
			return errors.New("the content of a tool_result with is_error must be text, and not empty")
		}
		r.addResult(ToolResult{CallID: blocks[0].ToolUseID, Text: content.Text, Images: content.Images, IsError: blocks[0].IsError})
	}
	if len(blocks) == 0 {
		return nil
	}
	return a.content(r.add(RoleUser), blocks...)
}

func (a anthropic) assistant(r *Request, blocks []anthropicBlock) error {
	m := r.add(RoleAssistant)
	for i, block := range blocks {
		switch block.Type {
		case "thinking":
			if block.Signature != sign(*r, block.Thinking) {
				return errors.New("invalid signature in thinking block")
			}
			if block.Cache != nil || i == len(blocks)-1 || blocks[0].Type != "thinking" {
				return errors.New("thinking must begin its message, cannot end it, and takes no cache_control")
			}
			m.Reasoning, m.reasoned = m.Reasoning+block.Thinking, true
		case "tool_use":
			m.Calls = append(m.Calls, ToolCall{block.ID, block.Name, string(block.Input)})
		default:
			if err := a.content(m, block); err != nil {
				return err
			}
		}
	}
	return nil
}

func (anthropic) content(m *Message, blocks ...anthropicBlock) error {
	for _, block := range blocks {
		switch {
		case block.Type == "image" && block.Source.Type == "base64":
			if err := m.addImage(block.Source.MediaType, block.Source.Data); err != nil {
				return err
			}
		case block.Type != "text" && block.Type != "":
			return fmt.Errorf("a block of type %q is not allowed here", block.Type)
		case strings.TrimSpace(block.Text) == "":
			return errors.New("text content blocks must not be empty or only whitespace")
		default:
			m.addText(block.Text)
		}
	}
	return nil
}

func (anthropic) failure(f Refusal) (int, object) {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}[f.Status]
	return f.Status, object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": f.Message}}
}

func (anthropic) model(id string, window int) object {
	return object{"type": "model", "id": id, "display_name": id, "max_input_tokens": window}
}

func (anthropic) modelList(models []object) object { return object{"data": models, "has_more": false} }

type anthropicStream struct {
	out     *events
	request Request
	usage   tokens
	// blocks counts the blocks begun, and open is the type of the last one.
	blocks int
	open   any
}

func (anthropic) stream(out *events, r Request, usage tokens) streamer {
	out.named("message_start", object{"message": object{
		"id": "msg_scripted", "type": "message", "role": "assistant", "model": r.Model, "content": []object{},
		"usage": object{"input_tokens": usage.Input, "cache_read_input_tokens": usage.CacheRead, "cache_creation_input_tokens": usage.CacheWrite, "output_tokens": 0},
	}})
	return &anthropicStream{out: out, request: r, usage: usage}
}

func (s *anthropicStream) begin(block object) {
	s.end()
	s.out.named("content_block_start", object{"index": s.blocks, "content_block": block})
	s.blocks, s.open = s.blocks+1, block["type"]
}

func (s *anthropicStream) delta(kind, field, value string) {
	s.out.named("content_block_delta", object{"index": s.blocks - 1, "delta": object{"type": kind, field: value}})
}

func (s *anthropicStream) end() {
	if s.blocks > 0 {
		s.out.named("content_block_stop", object{"index": s.blocks - 1})
	}
}

func (s *anthropicStream) reasoning(text string) {
	s.begin(object{"type": "thinking", "thinking": "", "signature": ""})
	s.delta("thinking_delta", "thinking", text)
	s.delta("signature_delta", "signature", sign(s.request, text))
}

func (s *anthropicStream) text(piece string) {
	if s.open != "text" {
		s.begin(object{"type": "text", "text": ""})
	}
	s.delta("text_delta", "text", piece)
}

func (s *anthropicStream) call(_ int, call ToolCall) {
	s.begin(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}})
	for _, half := range halves(call.Arguments) {
		s.delta("input_json_delta", "partial_json", half)
	}
}

func (s *anthropicStream) finish(length bool) {
	reason := "end_turn"
	if length {
		reason = "max_tokens"
	} else if s.open == "tool_use" {
		reason = "tool_use"
	}
	s.end()
	s.out.named("message_delta", object{
		"delta": object{"stop_reason": reason},
		"usage": object{"output_tokens": s.usage.Output, "output_tokens_details": object{"thinking_tokens": s.usage.Reasoning}},
	})
	s.out.named("message_stop", object{})
}

func (s *anthropicStream) fail(f Refusal) {
	_, body := anthropic{}.failure(f)
	s.out.named("error", body)
}
