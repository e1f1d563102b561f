// Package askuser is the plugin with which a model asks a person questions.
package askuser

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed ask.md
var description string

const (
	maxQuestions = 4
	maxOptions   = 10
)

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "askuser", Version: "1.0.0", Label: "Questions", Description: "Ask the user questions."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "AskUserQuestion", Description: description, Repeatable: true, PlanSafe: true}, ask))
	return nil
}

type input struct {
	Questions []sdk.Question `json:"questions"`
}

func (in input) Validate() error {
	if len(in.Questions) < 1 || len(in.Questions) > maxQuestions {
		return fmt.Errorf("ask 1 to %d questions, not %d", maxQuestions, len(in.Questions))
	}
	for i, question := range in.Questions {
		if strings.TrimSpace(question.Question) == "" {
			return fmt.Errorf("question %d is empty", i+1)
		}
		if len(question.Options) > maxOptions {
			return fmt.Errorf("question %d has more than %d options", i+1, maxOptions)
		}
		for j, option := range question.Options {
			sameLabel := func(other sdk.Option) bool { return other.Label == option.Label }
			if strings.TrimSpace(option.Label) == "" || slices.ContainsFunc(question.Options[:j], sameLabel) {
				return fmt.Errorf("option %d of question %d needs a label of its own", j+1, i+1)
			}
		}
	}
	return nil
}

func (input) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRead} }

// ask answers in JSON, a line for each question, so that whatever the person
// typed is kept exactly and cannot pass for the answer to another.
func ask(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	answers, err := call.Ask(ctx, in.Questions)
	if err != nil {
		return sdk.Result{}, err
	}
	var text strings.Builder
	text.WriteString("The user answered:\n")
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for i, question := range in.Questions {
		line := answered{Question: question.Question}
		if i < len(answers) {
			line.Answer = answers[i]
		}
		line.Skipped = len(line.Selected) == 0 && line.Text == ""
		if err := encoder.Encode(line); err != nil {
			return sdk.Result{}, err
		}
	}
	return sdk.Result{Text: text.String()}, nil
}

type answered struct {
	Question string `json:"question"`
	sdk.Answer
	Skipped bool `json:"skipped,omitempty"`
}
