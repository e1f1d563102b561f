package conformance

import (
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/provider"
)

func askResponses(t *testing.T, s *service, params responses.ResponseNewParams) (reply responses.Response, sent request) {
	stream := openAIClient(s).Responses.NewStreaming(t.Context(), params)
	defer stream.Close()
	for stream.Next() {
		if event := stream.Current(); event.Type == "response.completed" {
			reply = event.Response
		}
	}
	require.NoError(t, stream.Err())
	return reply, <-s.last
}

func TestResponsesRequest(t *testing.T) {
	t.Parallel()
	s := serve(t, readFile(t, ownStreams, "openai-responses.sse"))
	ours, callID := sendOurs(t, provider.OpenAIResponses, "gpt-5", s)

	user := func(content ...responses.ResponseInputContentUnionParam) responses.ResponseInputItemUnionParam {
		return responses.ResponseInputItemUnionParam{OfInputMessage: &responses.ResponseInputItemMessageParam{Type: "message", Role: "user", Content: content}}
	}
	params := responses.ResponseNewParams{
		Model: "gpt-5", Instructions: openai.String(system), Store: openai.Bool(false),
		MaxOutputTokens: openai.Int(maxOutput), PromptCacheKey: openai.String(cacheKey),
		Include:   []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		Reasoning: openai.ReasoningParam{Effort: openai.ReasoningEffortHigh, Summary: openai.ReasoningSummaryAuto},
		Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{
			Name: toolName, Description: openai.String(toolPurpose), Parameters: schema(t), Strict: openai.Bool(false),
		}}},
	}
	reply, _ := askResponses(t, s, params)
	made := reply.Output[2].AsFunctionCall()
	params.Input.OfInputItemList = responses.ResponseInputParam{
		user(responses.ResponseInputContentParamOfInputText(question), responses.ResponseInputContentUnionParam{
			OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String(pictureURL), Detail: responses.ResponseInputImageDetailAuto},
		}),
		{OfReasoning: new(reply.Output[0].AsReasoning().ToParam())},
		{OfOutputMessage: new(reply.Output[1].AsMessage().ToParam())},
		{OfFunctionCall: &responses.ResponseFunctionToolCallParam{ID: openai.String(made.ID), CallID: made.CallID, Name: made.Name, Arguments: made.Arguments}},
		{OfFunctionCallOutput: &responses.ResponseInputItemFunctionCallOutputParam{
			CallID: openai.String(callID),
			Output: responses.ResponseInputItemFunctionCallOutputOutputUnionParam{OfResponseFunctionCallOutputItemArray: responses.ResponseFunctionCallOutputItemListParam{
				{OfInputText: &responses.ResponseInputTextContentParam{Text: result}},
				{OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: openai.String(pictureURL), Detail: responses.ResponseInputImageContentDetailAuto}},
			}},
		}},
		user(responses.ResponseInputContentParamOfInputText(followUp)),
	}
	_, sdk := askResponses(t, s, params)
	assertSameRequest(t, sdk, ours)
}

func TestResponsesStreams(t *testing.T) {
	t.Parallel()
	assertSameMessages(t, provider.OpenAIResponses, func(t *testing.T, s *service) message {
		reply, _ := askResponses(t, s, responses.ResponseNewParams{})
		m := message{Text: reply.OutputText(), Prompt: reply.Usage.InputTokens, Cached: reply.Usage.InputTokensDetails.CachedTokens}
		for _, item := range reply.Output {
			var summaries []string
			for _, summary := range item.Summary {
				summaries = append(summaries, summary.Text)
			}
			m.Reasoning += strings.Join(summaries, "\n\n")
			if item.Type == "function_call" {
				c := item.AsFunctionCall()
				m.Calls = append(m.Calls, newCall(t, c.CallID, c.Name, c.Arguments))
			}
		}
		return m
	})
}
