package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// gemini behaves like Gemini 3: it signs a reply's first call, or else the end of
// its text, and leaves its thoughts unsigned.
type gemini struct{}

type geminiRequest struct {
	GenerationConfig struct {
		MaxOutputTokens int
		ThinkingConfig  struct {
			IncludeThoughts bool
			ThinkingBudget  *int
			ThinkingLevel   string
		}
	}
	Tools []struct {
		FunctionDeclarations []struct {
			Name, Description    string
			ParametersJSONSchema json.RawMessage
		}
	}
	SystemInstruction geminiContent
	Contents          []geminiContent
}

type geminiContent struct {
	Role  string
	Parts []geminiPart
}

type geminiPart struct {
	Text, ThoughtSignature string
	InlineData             *struct{ MimeType, Data string }
	FunctionCall           *struct {
		ID, Name string
		Args     json.RawMessage
	}
	FunctionResponse *struct {
		ID, Name string
		Response struct{ Output, Error string }
	}
}

func (gemini) api() provider.API { return provider.Google }

func (gemini) key(header http.Header) string { return header.Get("X-Goog-Api-Key") }

func (g gemini) parse(r *Request) error {
	var body geminiRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	thinking := body.GenerationConfig.ThinkingConfig
	if r.ReasoningLevel = strings.ToLower(thinking.ThinkingLevel); thinking.ThinkingBudget != nil {
		r.ReasoningLevel = strconv.Itoa(*thinking.ThinkingBudget)
	}
	for _, tools := range body.Tools {
		for _, tool := range tools.FunctionDeclarations {
			r.Tools = append(r.Tools, Tool{tool.Name, tool.Description, tool.ParametersJSONSchema})
		}
	}
	for _, part := range body.SystemInstruction.Parts {
		r.System = append(r.System, part.Text)
	}
	for i, content := range body.Contents {
		err := fmt.Errorf("role %q is unknown, or its parts are empty", content.Role)
		if len(content.Parts) > 0 && content.Role == "user" {
			err = g.user(r, content.Parts)
		} else if len(content.Parts) > 0 && content.Role == "model" {
			err = g.modelTurn(r, content.Parts)
		}
		if err != nil {
			return fmt.Errorf("contents[%d]: %w", i, err)
		}
	}
	return nil
}

func (g gemini) user(r *Request, parts []geminiPart) error {
	if parts[0].FunctionResponse != nil {
		return g.results(r, parts)
	}
	m := r.add(RoleUser)
	for _, part := range parts {
		switch image := part.InlineData; {
		case image != nil && image.MimeType != "image/gif":
			if err := m.addImage(image.MimeType, image.Data); err != nil {
				return err
			}
		case part.Text == "":
			return errors.New("a part is empty, or of a kind that is not allowed here")
		default:
			m.addText(part.Text)
		}
	}
	return nil
}

func (gemini) results(r *Request, parts []geminiPart) error {
	var calls []ToolCall
	if len(r.Messages) > 0 {
		calls = r.Last().Calls
	}
	r.add(RoleTool)
	for _, part := range parts {
		answer := part.FunctionResponse
		if answer == nil || !slices.ContainsFunc(calls, func(call ToolCall) bool { return call.ID == answer.ID && call.Name == answer.Name }) {
			return errors.New("a part of a function response turn answers no open call")
		}
		r.addResult(ToolResult{CallID: answer.ID, Text: answer.Response.Output + answer.Response.Error, IsError: answer.Response.Error != ""})
	}
	return nil
}

func (gemini) modelTurn(r *Request, parts []geminiPart) error {
	const foreignCall = "skip_thought_signature_validator"
	m := r.add(RoleAssistant)
	for _, part := range parts {
		signed, signature := part.Text, part.ThoughtSignature
		switch call := part.FunctionCall; {
		case call != nil:
			early := strings.HasPrefix(r.Model, "gemini-1.") || strings.HasPrefix(r.Model, "gemini-2.")
			m.unsigned = m.unsigned || m.Calls == nil && signature == "" && !early
			m.Calls, signed = append(m.Calls, ToolCall{call.ID, call.Name, string(call.Args)}), "call"
		case part.Text == "":
			return errors.New("a part is empty, or of a kind that is not allowed here")
		default:
			m.addText(part.Text)
		}
		if signature != "" && signature != foreignCall {
			if m.reasoned = true; signature != sign(*r, signed) {
				return errors.New("invalid signature: corrupted thought signature")
			}
		}
	}
	return nil
}

func (gemini) failure(f Refusal) (int, object) {
	failure := object{"message": f.Message}
	if f.Reason == ReasonKey {
		f.Status = http.StatusBadRequest
		failure = object{"message": "API key not valid. Please pass a valid API key.", "details": []object{{"reason": "API_KEY_INVALID"}}}
	}
	failure["code"], failure["status"] = f.Status, cmp.Or(map[int]string{
		400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE",
	}[f.Status], "INTERNAL")
	return f.Status, object{"error": failure}
}

func (gemini) model(id string, window int) object {
	return object{"name": "models/" + id, "inputTokenLimit": window, "supportedGenerationMethods": []string{"generateContent"}}
}

func (gemini) modelList(models []object) object { return object{"models": models} }

type geminiStream struct {
	out              *events
	request          Request
	usage            tokens
	said             strings.Builder
	reasoned, called bool
}

func (gemini) stream(out *events, r Request, usage tokens) streamer {
	return &geminiStream{out: out, request: r, usage: usage}
}

func (s *geminiStream) part(part object) {
	s.out.data(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
}

func (s *geminiStream) reasoning(text string) {
	s.reasoned = true
	s.part(object{"text": text, "thought": true})
}

func (s *geminiStream) text(piece string) {
	s.said.WriteString(piece)
	s.part(object{"text": piece})
}

func (s *geminiStream) call(index int, call ToolCall) {
	s.called = true
	function := object{"id": call.ID, "name": call.Name}
	if json.Valid([]byte(call.Arguments)) {
		function["args"] = json.RawMessage(call.Arguments)
	} else if call.Arguments != "" {
		function["args"] = call.Arguments
	}
	part := object{"functionCall": function}
	if index == 0 {
		part["thoughtSignature"] = sign(s.request, "call")
	}
	s.part(part)
}

func (s *geminiStream) finish(length bool) {
	part, reason := object{"text": ""}, "STOP"
	if length {
		reason = "MAX_TOKENS"
	}
	if s.reasoned && !s.called {
		part["thoughtSignature"] = sign(s.request, s.said.String())
	}
	u := s.usage
	s.out.data(object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": reason}},
		"usageMetadata": object{
			"promptTokenCount": u.Prompt(), "cachedContentTokenCount": u.CacheRead,
			"candidatesTokenCount": u.Output - u.Reasoning, "thoughtsTokenCount": u.Reasoning, "totalTokenCount": u.Prompt() + u.Output,
		},
	})
}

func (s *geminiStream) fail(f Refusal) {
	_, body := gemini{}.failure(f)
	s.out.data(body)
}
