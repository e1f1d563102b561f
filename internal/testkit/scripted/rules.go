package scripted

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

// Reason says why a request was refused.
type Reason string

// The reasons for a refusal.
const (
	ReasonKey        Reason = "wrong key"
	ReasonModel      Reason = "unknown model"
	ReasonOverflow   Reason = "context overflow"
	ReasonInvalid    Reason = "invalid request"
	ReasonRoute      Reason = "unknown route"
	ReasonUnscripted Reason = "past the end of the script"
)

// Refusal is a request that the server would not answer.
type Refusal struct {
	Reason  Reason
	Status  int
	Message string
	// Request is filled in as far as it was read.
	Request Request
}

func (r *Refusal) Error() string { return r.Message }

func (s *Server) check(v vendor, r *Request) error {
	if err := s.checkKey(*r); err != nil {
		return err
	}
	if !utf8.Valid(r.Body) || !json.Valid(r.Body) || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return errors.New("the request body is not valid JSON")
	}
	if markers := bytes.Count(r.Body, []byte(`"cache_control":{"type":"ephemeral"`)); markers > 4 {
		return fmt.Errorf("a maximum of 4 blocks with cache_control may be provided, found %d", markers)
	}
	if err := v.parse(r); err != nil {
		return err
	}
	if r.Model == "" || s.models != nil && !slices.Contains(s.models, r.Model) {
		return &Refusal{Reason: ReasonModel, Status: http.StatusNotFound, Message: "model: " + r.Model}
	}
	if err := errors.Join(checkTools(*r), checkOrder(r.Messages), checkReasoningKept(*r)); err != nil {
		return err
	}
	if s.window > 0 && r.Tokens() > s.window {
		return &Refusal{Reason: ReasonOverflow, Status: http.StatusBadRequest, Message: fmt.Sprintf(overflowMessage(r.API), r.Tokens(), s.window)}
	}
	return nil
}

func (s *Server) checkKey(r Request) error {
	if s.keys != nil && !slices.Contains(s.keys, r.Key) {
		return &Refusal{Reason: ReasonKey, Status: http.StatusUnauthorized, Message: "Incorrect API key provided: " + r.Key}
	}
	return nil
}

func overflowMessage(api provider.API) string {
	switch api {
	case provider.Anthropic:
		return "prompt is too long: %d tokens > %d maximum"
	case provider.Google:
		return "The input token count (%d) exceeds the maximum number of tokens allowed (%d)."
	}
	return "This model's maximum context length is %[2]d tokens. However, your messages resulted in %[1]d tokens."
}

func checkTools(r Request) error {
	seen := map[string]bool{}
	for _, tool := range r.Tools {
		var schema struct {
			Type                string
			Properties          map[string]any
			AllOf, AnyOf, OneOf any
		}
		switch {
		case !validName(r.API, tool.Name) || seen[tool.Name]:
			return fmt.Errorf("tool name %q is invalid or not unique", tool.Name)
		case json.Unmarshal(tool.Schema, &schema) != nil || schema.Type != "object" || schema.Properties == nil:
			return fmt.Errorf("the schema of tool %q must have the type object, and properties", tool.Name)
		case schema.AllOf != nil || schema.AnyOf != nil || schema.OneOf != nil:
			return fmt.Errorf("the schema of tool %q has oneOf, allOf or anyOf at the top level", tool.Name)
		}
		seen[tool.Name] = true
	}
	for _, m := range r.Messages {
		for _, call := range m.Calls {
			var arguments object
			switch {
			case !validName(r.API, call.Name):
				return fmt.Errorf("tool name %q in a call is invalid", call.Name)
			case !validID(r.API, call.ID):
				return fmt.Errorf("call id %q is invalid", call.ID)
			case json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil:
				return fmt.Errorf("the arguments of call %q are not a JSON object", call.ID)
			}
		}
	}
	return nil
}

const (
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	nameRunes = letters + "0123456789-"
)

func validName(api provider.API, name string) bool {
	if name == "" || len(name) > 64 {
		return false
	}
	if api == provider.Google {
		return strings.Contains(letters, name[:1]) && strings.Trim(name, nameRunes+".:") == ""
	}
	return strings.Trim(name, nameRunes) == ""
}

func validID(api provider.API, id string) bool {
	switch api {
	case provider.Anthropic:
		return id != "" && strings.Trim(id, nameRunes) == ""
	case provider.OpenAIChat:
		return id != "" && len(id) <= 40
	}
	return id != "" && len(id) <= 64
}

// checkOrder wants the user's side first and last, no reply right after another,
// and each call answered once, in the very next message.
func checkOrder(messages []Message) error {
	if len(messages) == 0 || messages[0].Role != RoleUser || messages[len(messages)-1].Role == RoleAssistant {
		return errors.New("the messages must begin with the user's and end with the user's or with tool results")
	}
	used := map[string]bool{}
	var open []ToolCall
	for i, m := range messages {
		for _, result := range m.Results {
			at := slices.IndexFunc(open, func(call ToolCall) bool { return call.ID == result.CallID })
			if at < 0 {
				return fmt.Errorf("message %d: result %q answers no open call of the message before", i, result.CallID)
			}
			open = slices.Delete(open, at, at+1)
		}
		switch {
		case len(open) > 0:
			return fmt.Errorf("message %d: call %q has no result immediately after it", i-1, open[0].ID)
		case m.Role == RoleAssistant && messages[i-1].Role == RoleAssistant:
			return fmt.Errorf("message %d: two assistant messages in a row", i)
		case strings.TrimSpace(m.Text) == "" && len(m.Images)+len(m.Calls)+len(m.Results) == 0:
			return fmt.Errorf("message %d: content must not be empty", i)
		}
		for _, call := range m.Calls {
			if used[call.ID] {
				return fmt.Errorf("message %d: call id %q is not unique", i, call.ID)
			}
			used[call.ID] = true
		}
		open = slices.Clone(m.Calls)
	}
	return nil
}

// checkReasoningKept wants reasoning back with the calls of the current turn.
func checkReasoningKept(r Request) error {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == RoleUser || binds(r) { // a model that binds reasoning goes on without it
			break
		}
		if m.unsigned || len(m.Calls) > 0 && strings.HasSuffix(m.Calls[0].ID, reasonedSuffix(r)) && !m.reasoned {
			return fmt.Errorf("call %q is missing the reasoning or signature that came with it", m.Calls[0].ID)
		}
	}
	return nil
}

// reasonedSuffix ends the id of a call that this model made after reasoning. Like
// a signature, it lets the server check a history without remembering it.
func reasonedSuffix(r Request) string { return "_r" + hex.EncodeToString(digest(r, r.Key)[:3]) }

// sign returns the signature that the request's model gives a text.
func sign(r Request, text string) string {
	if before := r.Messages; binds(r) && len(before) > 0 {
		if r.Last().Role == RoleAssistant {
			before = before[:len(before)-1] // the message that is being checked
		}
		text += fmt.Sprint(r.System, r.Tools, before)
	}
	return base64.StdEncoding.EncodeToString(digest(r, text))
}

func binds(r Request) bool {
	return strings.HasSuffix(r.Model, BoundModel) && (r.API == provider.Anthropic || r.API == provider.OpenAIChat)
}

func digest(r Request, text string) []byte {
	sum := sha256.Sum256([]byte(string(r.API) + "\x00" + r.Model + "\x00" + text))
	return sum[:]
}

// decodeStrictly refuses unknown fields, as the services do.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// stringOr is content that is a plain string or a list of parts. A string reads
// as one part with only a text.
type stringOr[Part any] []Part

func (list *stringOr[Part]) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte(`[{"text":`), data, []byte("}]"))
	}
	return decodeStrictly(data, (*[]Part)(list))
}

func (m *Message) addImage(mediaType, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) == 0 || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType) {
		return fmt.Errorf("an image of type %q is unsupported, empty or not base64", mediaType)
	}
	m.Images = append(m.Images, journal.Image{MediaType: mediaType, Data: data})
	return nil
}

func (m *Message) addImageURL(url string) error {
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	return m.addImage(mediaType, encoded)
}
