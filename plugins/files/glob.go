package files

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed glob.md
var globDescription string

const maxGlobResults = 100

type globInput struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty" jsonschema:"Directory to start in; by default the working directory"`
}

func (in globInput) Validate() error {
	if in.Pattern == "" {
		return errors.New("pattern is empty")
	}
	return nil
}

func (in globInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.Path}
}

func glob(ctx context.Context, call sdk.Call, in globInput) (sdk.Result, error) {
	found, err := call.Executor().Glob(ctx, sdk.GlobQuery{Pattern: in.Pattern, Path: in.Path, Limit: maxGlobResults})
	if err != nil {
		return sdk.Result{}, err
	}
	if found.Total == 0 {
		return sdk.Result{Text: "No files match."}, nil
	}
	var text strings.Builder
	for _, path := range found.Paths {
		text.WriteString(oneLine(path) + "\n")
	}
	if found.Total > len(found.Paths) {
		fmt.Fprintf(&text, "[The newest %d of %d files. Narrow the pattern or path.]", len(found.Paths), found.Total)
	}
	return sdk.Result{Text: text.String()}, nil
}

// oneLine quotes a name that could otherwise pass for several.
func oneLine(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
