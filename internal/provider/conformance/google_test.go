package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/elowend/elowen/internal/provider"
)

func askGemini(t *testing.T, s *service, model string, contents []*genai.Content, config *genai.GenerateContentConfig) (parts []*genai.Part, m message, sent request) {
	options := genai.HTTPOptions{BaseURL: s.URL, APIVersion: "v1beta"} // which has every model
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{APIKey: key, Backend: genai.BackendGeminiAPI, HTTPOptions: options})
	require.NoError(t, err)
	for chunk, err := range client.Models.GenerateContentStream(t.Context(), model, contents, config) {
		require.NoError(t, err)
		if u := chunk.UsageMetadata; u != nil {
			m.Prompt, m.Cached = int64(u.PromptTokenCount), int64(u.CachedContentTokenCount)
		}
		if len(chunk.Candidates) > 0 && chunk.Candidates[0].Content != nil {
			parts = append(parts, chunk.Candidates[0].Content.Parts...)
		}
	}
	for _, part := range parts {
		switch c := part.FunctionCall; {
		case c != nil:
			m.Calls = append(m.Calls, newCall(t, c.ID, c.Name, string(provider.JSON(c.Args))))
		case part.Thought:
			m.Reasoning += part.Text
		default:
			m.Text += part.Text
		}
	}
	return parts, m, <-s.last
}

func TestGeminiRequest(t *testing.T) {
	t.Parallel()
	for model, thinking := range map[string]*genai.ThinkingConfig{
		"gemini-3.8-flash": {IncludeThoughts: true, ThinkingLevel: genai.ThinkingLevelHigh},
		"gemini-2.5-pro":   {IncludeThoughts: true, ThinkingBudget: new(int32(16384))},
	} {
		s := serve(t, readFile(t, ownStreams, "google.sse"))
		ours, callID := sendOurs(t, provider.Google, model, s)

		withPicture := func(text string) *genai.Content {
			return genai.NewContentFromParts([]*genai.Part{{Text: text}, genai.NewPartFromBytes([]byte(picture), "image/png")}, genai.RoleUser)
		}
		config := &genai.GenerateContentConfig{
			MaxOutputTokens: maxOutput, ThinkingConfig: thinking, SystemInstruction: genai.NewContentFromText(system, genai.RoleUser),
			Tools: []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: toolName, Description: toolPurpose, ParametersJsonSchema: schema(t)}}}},
		}
		contents := []*genai.Content{withPicture(question)}
		parts, reply, _ := askGemini(t, s, model, contents, config)
		made, answer := parts[3], genai.NewPartFromFunctionResponse(toolName, map[string]any{"output": result})
		made.FunctionCall.ID, answer.FunctionResponse.ID = callID, callID
		contents = append(contents,
			genai.NewContentFromParts([]*genai.Part{{Text: reply.Text}, made}, genai.RoleModel),
			genai.NewContentFromParts([]*genai.Part{answer}, genai.RoleUser),
			withPicture(caption(callID)), genai.NewContentFromText(followUp, genai.RoleUser))
		_, _, sdk := askGemini(t, s, model, contents, config)
		assertSameRequest(t, sdk, ours)
	}
}

func TestGeminiStreams(t *testing.T) {
	t.Parallel()
	assertSameMessages(t, provider.Google, func(t *testing.T, s *service) message {
		_, m, _ := askGemini(t, s, "gemini", genai.Text(question), nil)
		return m
	})
}
