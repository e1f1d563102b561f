package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/frontmatter"
)

const (
	defaultSeconds, maxSeconds = 30, 600
	maxPrinted                 = 10_000
	// maxInline is the largest input that goes into the script. It may grow fourfold by quoting.
	maxInline = 128 << 10
)

type event string

const (
	beforeCall event = "beforeCall"
	afterCall  event = "afterCall"
	beforeTurn event = "beforeTurn"
	afterTurn  event = "afterTurn"
)

type hook struct {
	On event
	// Tools are names with wildcards. None is all.
	Tools   []string
	Run     string
	Seconds float64
}

// parse is strict, since a misspelt key would switch a veto off in silence.
func parse(text string) (list []hook, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(frontmatter.Text([]byte(text))))
	decoder.KnownFields(true)
	if err := decoder.Decode(&list); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for i, h := range list {
		if err := h.validate(); err != nil {
			return nil, fmt.Errorf("hook %d: %w", i+1, err)
		}
	}
	return list, nil
}

func (h hook) validate() error {
	isOfCalls := h.On == beforeCall || h.On == afterCall
	switch {
	case !isOfCalls && h.On != beforeTurn && h.On != afterTurn:
		return fmt.Errorf("on is beforeCall, afterCall, beforeTurn or afterTurn, not %q", h.On)
	case strings.TrimSpace(h.Run) == "":
		return errors.New("run is missing")
	case !isOfCalls && h.Tools != nil:
		return errors.New("a hook around a turn has no tools")
	case h.Seconds < 0 || h.Seconds > maxSeconds:
		return fmt.Errorf("seconds is at most %d", maxSeconds)
	}
	for _, pattern := range h.Tools {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the tool %q: %w", pattern, err)
		}
	}
	return nil
}

func (h hook) matches(on event, tool string) bool {
	return h.On == on && (len(h.Tools) == 0 || slices.ContainsFunc(h.Tools, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(tool)) // it has been validated
		return matched
	}))
}

// occasion is what a hook is told.
type occasion struct {
	sdk.Place
	tool, outcome string
	intent        sdk.Intent
	input         string
}

func callOccasion(use sdk.ToolUse) occasion {
	return occasion{Place: use.Place, tool: use.Tool, intent: use.Intent, input: string(use.Arguments)}
}

// run passes all that a model or a person wrote as quoted words, and none as code.
func (h hook) run(ctx context.Context, o occasion) (sdk.Output, error) {
	limit := time.Duration(cmp.Or(h.Seconds, defaultSeconds) * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took more than %s", limit))
	defer cancel()
	word := func(text string) string { return sdk.ShellQuote(strings.ReplaceAll(text, "\x00", "")) }
	file := o.intent.Path
	if file != "" && !path.IsAbs(file) { // so that it cannot pass for an option either
		file = path.Join(o.WorkDir, file)
	}
	if len(o.intent.Command) > maxInline/2 { // no program could start with it in its environment
		return sdk.Output{}, errors.New("the command is too long to be shown to a hook")
	}
	input := "<(printf %s " + word(o.input) + ")"
	if len(o.input) > maxInline {
		stored, err := o.Executor.StoreOutput(ctx, "hook-"+sdk.Digest([]byte(o.input)), []byte(o.input))
		if err != nil {
			return sdk.Output{}, err
		}
		input = word(stored)
	}
	script := fmt.Sprintf("export ELOWEN_TOOL=%s ELOWEN_PATH=%s ELOWEN_COMMAND=%s ELOWEN_OUTCOME=%s ELOWEN_CONVERSATION=%s ELOWEN_ACCOUNT=%s\n(\n%s\n) < %s",
		word(o.tool), word(file), word(o.intent.Command), word(o.outcome), word(o.ConversationID), word(o.Sender.Name), h.Run, input)
	return sdk.Run(ctx, o.Executor, sdk.Command{Script: script}, maxPrinted)
}
