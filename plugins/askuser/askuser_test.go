package askuser_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/askuser"
	"github.com/elowend/elowen/plugins/sdk"
)

const tool = "AskUserQuestion"

func TestWaitsAndThenPassesAnswersOnExactly(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, askuser.New())
	questions := []sdk.Question{
		{Question: "Which?", Options: []sdk.Option{{Label: "a, b"}, {Label: "c"}}, MultiSelect: true},
		{Question: "Why?"},
	}
	args := tooltest.Args{"questions": questions}
	assert.Equal(t, sdk.Intent{Effect: sdk.EffectRead}, h.Intent(tool, args))
	assert.True(t, h.Specs[0].Repeatable)

	h.Ask = func(asked []sdk.Question) ([]sdk.Answer, error) {
		assert.Equal(t, questions, asked)
		return nil, sdk.ErrWaiting
	}
	assert.Equal(t, sdk.ErrWaiting.Error(), h.Fail(tool, args))

	h.Ask = func([]sdk.Question) ([]sdk.Answer, error) {
		return []sdk.Answer{{Selected: []string{"a, b", "c"}, Text: " <é>\n"}, {}}, nil
	}
	assert.Equal(t, `The user answered:
{"question":"Which?","selected":["a, b","c"],"text":" <é>\n"}
{"question":"Why?","skipped":true}
`, h.Succeed(tool, args))
}

func TestBadQuestionsAreNotAsked(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, askuser.New())
	for want, questions := range map[string][]sdk.Question{
		"ask 1 to 4 questions, not 0":                     {},
		"ask 1 to 4 questions, not 5":                     slices.Repeat([]sdk.Question{{Question: "?"}}, 5),
		"question 1 is empty":                             {{Question: " "}},
		"question 1 has more than 10 options":             {{Question: "?", Options: make([]sdk.Option, 11)}},
		"option 2 of question 1 needs a label of its own": {{Question: "?", Options: []sdk.Option{{Label: "a"}, {Label: "a"}}}},
	} {
		assert.Equal(t, want, h.Fail(tool, tooltest.Args{"questions": questions}))
	}
}
