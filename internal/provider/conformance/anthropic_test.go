package conformance

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
)

func askAnthropic(t *testing.T, s *service, params anthropic.MessageNewParams) (reply anthropic.Message, sent request) {
	// The SDK defaults to a newer version and a bearer key. The adapter keeps to
	// the headers that compatible services also accept; the bodies are the same.
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(s.URL),
		option.WithHeader("X-Api-Key", key), option.WithHeader("Anthropic-Version", "2023-06-01"))
	stream := client.Messages.NewStreaming(t.Context(), params)
	defer stream.Close()
	for stream.Next() {
		require.NoError(t, reply.Accumulate(stream.Current()))
	}
	require.NoError(t, stream.Err())
	return reply, <-s.last
}

func TestAnthropicRequest(t *testing.T) {
	t.Parallel()
	for model, think := range map[string]func(*anthropic.MessageNewParams){
		"claude-sonnet-5-5": func(p *anthropic.MessageNewParams) {
			p.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{Display: anthropic.ThinkingConfigAdaptiveDisplaySummarized}
			p.OutputConfig.Effort = anthropic.OutputConfigEffortHigh
		},
		"claude-haiku-4-5": func(p *anthropic.MessageNewParams) {
			p.Thinking = anthropic.ThinkingConfigParamOfEnabled(maxOutput * 3 / 4)
		},
	} {
		s := serve(t, readFile(t, ownStreams, "anthropic.sse"))
		ours, callID := sendOurs(t, provider.Anthropic, model, s)

		cached := anthropic.NewCacheControlEphemeralParam()
		image := anthropic.NewImageBlockBase64("image/png", pictureData)
		cachedImage := anthropic.NewImageBlockBase64("image/png", pictureData)
		cachedImage.OfImage.CacheControl = cached
		params := anthropic.MessageNewParams{
			Model: model, MaxTokens: maxOutput,
			System: []anthropic.TextBlockParam{{Text: system, CacheControl: cached}},
			Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{
				Name: toolName, Description: anthropic.String(toolPurpose), CacheControl: cached,
				InputSchema: anthropic.ToolInputSchemaParam{Properties: schema(t)["properties"], Required: []string{"path"}},
			}}},
			Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question), cachedImage)},
		}
		think(&params)
		reply, _ := askAnthropic(t, s, params)
		params.Messages = append(params.Messages, reply.ToParam(),
			anthropic.NewUserMessage(anthropic.ContentBlockParamUnion{OfToolResult: &anthropic.ToolResultBlockParam{
				ToolUseID: callID,
				Content:   []anthropic.ToolResultBlockParamContentUnion{{OfText: &anthropic.TextBlockParam{Text: result}}, {OfImage: image.OfImage}},
			}}),
			anthropic.NewUserMessage(anthropic.ContentBlockParamUnion{OfText: &anthropic.TextBlockParam{Text: followUp, CacheControl: cached}}))
		_, sdk := askAnthropic(t, s, params)
		assertSameRequest(t, sdk, ours)
	}
}

func TestAnthropicStreams(t *testing.T) {
	t.Parallel()
	assertSameMessages(t, provider.Anthropic, func(t *testing.T, s *service) message {
		reply, _ := askAnthropic(t, s, anthropic.MessageNewParams{})
		u := reply.Usage
		m := message{Prompt: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Cached: u.CacheReadInputTokens}
		for _, block := range reply.Content {
			m.Text, m.Reasoning = m.Text+block.Text, m.Reasoning+block.Thinking
			if block.Type == "tool_use" {
				m.Calls = append(m.Calls, newCall(t, block.ID, block.Name, string(block.Input)))
			}
		}
		return m
	})
}
