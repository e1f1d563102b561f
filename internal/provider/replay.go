package provider

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/journal"
)

// Services refuse empty content, and some also two user turns in a row, so an
// empty message is sent as a short note and not left out.
const (
	emptyInput  = "(empty message)"
	emptyReply  = "(no reply)"
	emptyResult = "(no output)"
)

// replay applies the rules for resending history that all formats share.
type replay struct {
	model      string
	refusesGIF bool
	binding    binding
	// foreignCalls is set when another model made the calls now being answered.
	foreignCalls bool
}

func (r *replay) user(m UserMessage) UserMessage {
	images, notes := r.images(m.Images)
	texts := append(withoutBlanks(m.Texts), notes...)
	if len(texts)+len(images) == 0 {
		texts = []string{emptyInput}
	}
	return UserMessage{Texts: texts, Images: images}
}

func (r *replay) assistant(m AssistantMessage) []journal.Block {
	r.foreignCalls = m.Model != r.model
	blocks := make([]journal.Block, 0, len(m.Blocks))
	for _, block := range m.Blocks {
		if r.foreignCalls || !json.Valid(block.State) || r.binding.isBroken(block) {
			block.State = nil
		}
		switch {
		case block.Type == journal.BlockCall && block.Call != nil:
			arguments, _ := block.Call.Object()
			block.Call = &journal.Call{
				ID:        r.callID(block.Call.ID),
				Name:      portableName(block.Call.Name),
				Arguments: strings.ToValidUTF8(string(arguments), "\uFFFD"),
			}
		case block.Type == journal.BlockText && !isBlank(block.Text):
		case block.Type == journal.BlockReasoning && block.State != nil:
		default:
			continue
		}
		blocks = append(blocks, block)
	}
	// Reasoning is accepted only together with what it led to.
	for len(blocks) > 0 && blocks[len(blocks)-1].Type == journal.BlockReasoning {
		blocks = blocks[:len(blocks)-1]
	}
	if len(blocks) == 0 {
		blocks = append(blocks, journal.Block{Type: journal.BlockText, Text: emptyReply})
	}
	return blocks
}

func (r *replay) results(given []ToolResult) []ToolResult {
	results := slices.Clone(given)
	for i := range results {
		result := &results[i]
		result.CallID, result.Name = r.callID(result.CallID), portableName(result.Name)
		var notes []string
		if result.Images, notes = r.images(result.Images); notes != nil {
			result.Text = strings.Join(withoutBlanks(append([]string{result.Text}, notes...)), "\n")
		}
		if isBlank(result.Text) {
			result.Text = emptyResult
		}
	}
	return results
}

// callID leaves a model's own ids alone, because some models read them.
func (r *replay) callID(id string) string {
	if r.foreignCalls || id == "" {
		return portable(id, maxCallID)
	}
	return id
}

// images replaces with a note each image that would get the request refused.
func (r *replay) images(given []journal.Image) (kept []journal.Image, notes []string) {
	for _, image := range given {
		mediaType, _, _ := strings.Cut(strings.ToLower(image.MediaType), ";")
		if image.MediaType = strings.TrimSpace(mediaType); image.MediaType == "image/jpg" {
			image.MediaType = "image/jpeg"
		}
		if len(image.Data) > 0 && r.accepts(image.MediaType) {
			kept = append(kept, image)
			continue
		}
		notes = append(notes, fmt.Sprintf("(an image of type %q and %d bytes cannot be shown to this model)", image.MediaType, len(image.Data)))
	}
	return kept, notes
}

func (r *replay) accepts(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/webp":
		return true
	case "image/gif":
		return !r.refusesGIF
	}
	return false
}

// DataURL returns an image as a "data:" URL.
func DataURL(image journal.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// ImageCaption introduces a result's images in a format that can only show them
// in a user message of their own.
func (r ToolResult) ImageCaption() string {
	return fmt.Sprintf("Images from the result of %s (call %s):", r.Name, r.CallID)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func withoutBlanks(texts []string) []string { return slices.DeleteFunc(slices.Clone(texts), isBlank) }

// ReadState decodes a block's state. The result is zero when there is none, or
// when it has another format's shape.
func ReadState[T any](block journal.Block) T {
	var state, zero T
	if block.State == nil || json.Unmarshal(block.State, &state) != nil {
		return zero
	}
	return state
}
