package conformance

import (
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
)

func openAIClient(s *service) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(s.URL+"/v1"), option.WithAPIKey(key)))
}

func askChat(t *testing.T, s *service, params openai.ChatCompletionNewParams) (openai.ChatCompletion, request) {
	stream := openAIClient(s).Chat.Completions.NewStreaming(t.Context(), params)
	defer stream.Close()
	var reply openai.ChatCompletionAccumulator
	var usage openai.CompletionUsage
	for stream.Next() {
		chunk := stream.Current()
		chunk.ID = "" // the accumulator wants one id, and gateways change it
		require.True(t, reply.AddChunk(chunk))
		if chunk.Usage.TotalTokens > 0 {
			usage = chunk.Usage // the accumulator adds up usage that gateways repeat
		}
	}
	require.NoError(t, stream.Err())
	reply.Usage = usage
	return reply.ChatCompletion, <-s.last
}

func TestChatRequest(t *testing.T) {
	t.Parallel()
	// The SDK drops other vendors' reasoning fields, so the reply goes without them.
	s := serve(t, strings.NewReplacer(`"reasoning`, `"unknown`, `"extra_content"`, `"unknown"`).Replace(readFile(t, ownStreams, "openai-chat.sse")))
	ours, callID := sendOurs(t, provider.OpenAIChat, "gpt-5", s)

	withPicture := func(text string) openai.ChatCompletionMessageParamUnion {
		return openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
			openai.TextContentPart(text), openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: pictureURL}),
		})
	}
	params := openai.ChatCompletionNewParams{
		Model: "gpt-5", MaxCompletionTokens: openai.Int(maxOutput), ReasoningEffort: openai.ReasoningEffortHigh, PromptCacheKey: openai.String(cacheKey),
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: toolName, Description: openai.String(toolPurpose), Parameters: schema(t),
		})},
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system), withPicture(question)},
	}
	reply, _ := askChat(t, s, params)
	params.Messages = append(params.Messages,
		reply.Choices[0].Message.ToParam(), openai.ToolMessage(result, callID), withPicture(caption(callID)), openai.UserMessage(followUp))
	_, sdk := askChat(t, s, params)
	assertSameRequest(t, sdk, ours)
}

func TestChatStreams(t *testing.T) {
	t.Parallel()
	assertSameMessages(t, provider.OpenAIChat, func(t *testing.T, s *service) message {
		reply, _ := askChat(t, s, openai.ChatCompletionNewParams{})
		m := message{Text: reply.Choices[0].Message.Content, Prompt: reply.Usage.PromptTokens, Cached: reply.Usage.PromptTokensDetails.CachedTokens}
		for _, c := range reply.Choices[0].Message.ToolCalls {
			m.Calls = append(m.Calls, newCall(t, c.ID, c.Function.Name, c.Function.Arguments))
		}
		return m
	})
}
