package scripted

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// responses shares its keys, errors and model list with chat.
type responses struct{ chat }

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	Include             []string
	MaxOutputTokens     int `json:"max_output_tokens"`
	Reasoning           struct{ Effort, Summary string }
	CacheKey            string `json:"prompt_cache_key"`
	Tools               []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
	Input []responsesItem
}

type responsesItem struct {
	Type, ID, Role, Status, Phase, Name, Arguments string

	CallID          string `json:"call_id"`
	Encrypted       string `json:"encrypted_content"`
	Summary         []responsesPart
	Content, Output stringOr[responsesPart]
}

type responsesPart struct {
	Type, Text, Detail string
	Annotations        []object
	ImageURL           string `json:"image_url"`
}

// reasonedItem is in the id of an item that followed a reasoning item.
const reasonedItem = "_after_rs_"

func (responses) api() provider.API { return provider.OpenAIResponses }

func (v responses) parse(r *Request) error {
	var body responsesRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.CacheKey, r.ReasoningLevel = body.Model, body.CacheKey, body.Reasoning.Effort
	if !body.Stream || body.Store == nil || *body.Store || len(body.CacheKey) > 64 {
		return errors.New("stream must be true, store false, and prompt_cache_key at most 64 characters")
	}
	if body.Instructions != "" {
		r.System = []string{body.Instructions}
	}
	for _, tool := range body.Tools {
		if tool.Strict == nil {
			return fmt.Errorf("tool %q must say whether it is strict", tool.Name)
		}
		r.Tools = append(r.Tools, Tool{tool.Name, tool.Description, tool.Parameters})
	}
	for i, item := range body.Input {
		if item.Type == "reasoning" && (i+1 == len(body.Input) || body.Input[i+1].ID == "") {
			return fmt.Errorf("item %q of type reasoning was provided without its required following item", item.ID)
		}
		if err := v.item(r, item); err != nil {
			return fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return nil
}

func (v responses) item(r *Request, item responsesItem) error {
	if strings.Contains(item.ID, reasonedItem) && !r.extend(RoleAssistant).reasoned {
		return fmt.Errorf("item %q was provided without its required reasoning item", item.ID)
	}
	switch item.Type + " " + item.Role {
	case "message user", " user":
		return v.content(r.add(RoleUser), "input_text", item.Content)
	case "message assistant", " assistant":
		return v.content(r.extend(RoleAssistant), "output_text", item.Content)
	case "function_call ":
		m := r.extend(RoleAssistant)
		m.Calls = append(m.Calls, ToolCall{item.CallID, item.Name, item.Arguments})
	case "function_call_output ":
		var output Message
		if err := v.content(&output, "input_text", item.Output); err != nil {
			return err
		}
		r.addResult(ToolResult{CallID: item.CallID, Text: output.Text, Images: output.Images})
	case "reasoning ":
		if len(item.Summary) != 1 || item.Encrypted != sign(*r, item.Summary[0].Text) {
			return errors.New("invalid signature: the encrypted content could not be verified")
		}
		m := r.extend(RoleAssistant)
		m.Reasoning, m.reasoned = m.Reasoning+item.Summary[0].Text, true
	default:
		return fmt.Errorf("an item of type %q with the role %q is unknown", item.Type, item.Role)
	}
	return nil
}

func (responses) content(m *Message, textType string, parts []responsesPart) error {
	if len(parts) == 0 {
		return errors.New("content must not be empty")
	}
	for _, part := range parts {
		switch {
		case part.Type == "input_image" && m.Role != RoleAssistant:
			if err := m.addImageURL(part.ImageURL); err != nil {
				return err
			}
		case part.Type != textType && part.Type != "" || part.Text == "":
			return fmt.Errorf("content of type %q is empty, or not allowed here", part.Type)
		default:
			m.addText(part.Text)
		}
	}
	return nil
}

type responsesStream struct {
	out     *events
	request Request
	usage   tokens
	output  []object
	// message is the text of the open message item, whose id is messageID.
	message   strings.Builder
	messageID string
	reasoned  bool
}

func (responses) stream(out *events, r Request, usage tokens) streamer {
	out.named("response.created", object{"response": object{"id": "resp_scripted", "status": "in_progress", "output": []object{}}})
	return &responsesStream{out: out, request: r, usage: usage, output: []object{}}
}

func (s *responsesStream) begin(prefix string, item object) string {
	s.endMessage()
	if s.reasoned {
		prefix += reasonedItem
	}
	id := prefix + "_" + hex.EncodeToString(digest(s.request, fmt.Sprint(len(s.request.Body), len(s.output)))[:8])
	item["id"] = id
	s.out.named("response.output_item.added", object{"output_index": len(s.output), "item": item})
	return id
}

func (s *responsesStream) delta(of, id, piece string) {
	s.out.named("response."+of+".delta", object{"output_index": len(s.output), "item_id": id, "delta": piece})
}

func (s *responsesStream) done(item object) {
	s.out.named("response.output_item.done", object{"output_index": len(s.output), "item": item})
	s.output = append(s.output, item)
}

func (s *responsesStream) endMessage() {
	if s.messageID != "" {
		content := []object{{"type": "output_text", "text": s.message.String(), "annotations": []object{}}}
		s.done(object{"type": "message", "id": s.messageID, "role": "assistant", "status": "completed", "content": content})
		s.messageID = ""
	}
}

func (s *responsesStream) reasoning(text string) {
	id := s.begin("rs", object{"type": "reasoning", "summary": []object{}})
	s.delta("reasoning_summary_text", id, text)
	item := object{"type": "reasoning", "id": id, "summary": []object{{"type": "summary_text", "text": text}}}
	var asked struct{ Include []string }
	if json.Unmarshal(s.request.Body, &asked) == nil && slices.Contains(asked.Include, "reasoning.encrypted_content") {
		item["encrypted_content"] = sign(s.request, text)
	}
	s.done(item)
	s.reasoned = true
}

func (s *responsesStream) text(piece string) {
	if s.messageID == "" {
		s.messageID = s.begin("msg", object{"type": "message", "role": "assistant", "status": "in_progress", "content": []object{}})
	}
	s.message.WriteString(piece)
	s.delta("output_text", s.messageID, piece)
}

func (s *responsesStream) call(_ int, call ToolCall) {
	item := object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": "", "status": "in_progress"}
	id := s.begin("fc", item)
	for _, half := range halves(call.Arguments) {
		s.delta("function_call_arguments", id, half)
	}
	item["arguments"], item["status"] = call.Arguments, "completed"
	s.done(item)
}

func (s *responsesStream) finish(length bool) {
	s.endMessage()
	status := "completed"
	response := object{"id": "resp_scripted", "output": s.output, "usage": openAIUsage(s.usage, "input", "output")}
	if length {
		status, response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	response["status"] = status
	s.out.named("response."+status, object{"response": response})
}

func (s *responsesStream) fail(f Refusal) {
	_, response := chat{}.failure(f)
	response["id"], response["status"] = "resp_scripted", "failed"
	s.out.named("response.failed", object{"response": response})
}
