package files

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed grep.md
var grepDescription string

const (
	defaultHits = 250
	maxHits     = 10_000
)

type grepInput struct {
	Pattern    string       `json:"pattern"`
	Path       string       `json:"path,omitempty" jsonschema:"File or directory; by default the working directory"`
	Glob       string       `json:"glob,omitempty" jsonschema:"Only these files, such as *.{ts,tsx} or src/**; a leading ! excludes"`
	OutputMode sdk.GrepMode `json:"output_mode,omitempty" enum:"files_with_matches,content,count"`
	Context    int          `json:"context,omitempty" jsonschema:"Lines around each match, in content mode"`
	IgnoreCase bool         `json:"ignore_case,omitempty"`
	Multiline  bool         `json:"multiline,omitempty" jsonschema:"Let a match, and the dot, span lines"`
	HeadLimit  int          `json:"head_limit,omitempty" jsonschema:"Most results to return; by default 250"`
	Offset     int          `json:"offset,omitempty" jsonschema:"Results to skip"`
}

func (in grepInput) Validate() error {
	switch {
	case in.Pattern == "":
		return errors.New("pattern is empty")
	case in.Context < 0 || in.HeadLimit < 0 || in.Offset < 0:
		return errors.New("context, head_limit and offset cannot be negative")
	case in.HeadLimit > maxHits:
		return fmt.Errorf("head_limit may be at most %d: page with offset", maxHits)
	}
	return nil
}

func (in grepInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.Path}
}

func grep(ctx context.Context, call sdk.Call, in grepInput) (sdk.Result, error) {
	found, err := call.Executor().Grep(ctx, sdk.GrepQuery{
		Pattern: in.Pattern, Path: in.Path, Glob: in.Glob, Mode: cmp.Or(in.OutputMode, sdk.GrepFiles),
		Context: in.Context, IgnoreCase: in.IgnoreCase, Multiline: in.Multiline,
		Offset: in.Offset, Limit: cmp.Or(in.HeadLimit, defaultHits),
	})
	if err != nil {
		return sdk.Result{}, err
	}
	var text strings.Builder
	for i, hit := range found.Hits {
		if i > 0 && in.Context > 0 && hit.Line > 0 && (hit.Path != found.Hits[i-1].Path || hit.Line != found.Hits[i-1].Line+1) {
			text.WriteString("--\n")
		}
		text.WriteString(formatHit(hit) + "\n")
	}
	switch {
	case found.More:
		fmt.Fprintf(&text, "[There are more results. Continue with offset=%d.]\n", in.Offset+len(found.Hits))
	case len(found.Hits) == 0 && in.Offset > 0:
		fmt.Fprintf(&text, "No matches after offset %d.\n", in.Offset)
	case len(found.Hits) == 0:
		text.WriteString("No matches.\n")
	}
	if found.Skipped > 0 {
		fmt.Fprintf(&text, "[Not searched: %s, too large or unreadable.]\n", counted(found.Skipped, "file"))
	}
	return sdk.Result{Text: text.String()}, nil
}

func formatHit(hit sdk.GrepHit) string {
	switch path := oneLine(hit.Path); {
	case hit.Context:
		return fmt.Sprintf("%s-%d-%s", path, hit.Line, hit.Text)
	case hit.Line > 0:
		return fmt.Sprintf("%s:%d:%s", path, hit.Line, hit.Text)
	case hit.Count > 0:
		return fmt.Sprintf("%s:%d", path, hit.Count)
	default:
		return path
	}
}
