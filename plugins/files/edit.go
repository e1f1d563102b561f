package files

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed edit.md
var editDescription string

const (
	// A diff shows at most maxDiffMatches replacements, in maxDiffSize bytes.
	maxDiffMatches = 20
	maxDiffSize    = 4000
	maxDiffLine    = 400
)

type editInput struct {
	FilePath   string `json:"file_path"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"Replace every occurrence"`
}

func (in editInput) Validate() error {
	switch {
	case in.FilePath == "":
		return errNoPath
	case in.OldString == "":
		return errors.New("old_string is empty: give the text to replace, or use Write for a whole file")
	case withLF(in.OldString) == withLF(in.NewString):
		return errors.New("old_string and new_string are the same, line endings aside")
	}
	return nil
}

func (in editInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectEdit, Path: in.FilePath}
}

func edit(ctx context.Context, call sdk.Call, in editInput) (sdk.Result, error) {
	file, digest, err := loadSeen(ctx, call, in.FilePath)
	if err != nil {
		return sdk.Result{}, err
	}
	change, err := replace(file.Data, withLF(in.OldString), withLF(in.NewString), in.ReplaceAll)
	if err != nil {
		return sdk.Result{}, fmt.Errorf("%s: %w", in.FilePath, err)
	}
	if err := call.Executor().WriteFile(ctx, in.FilePath, change.data, digest); err != nil {
		return sdk.Result{}, adviseOnChange(err)
	}
	return sdk.Result{
		Text:     describe(in, change),
		Diff:     shownDiff(in.FilePath, file.Data, change.data),
		Undo:     []sdk.Undo{sdk.UndoChange(file.Path, file.Data, change.data)},
		Remember: seen(file.Path, change.data),
	}, nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func describe(in editInput, change replacement) string {
	after := strings.Replace(change.before, withLF(in.OldString), withLF(in.NewString), maxDiffMatches)
	var text strings.Builder
	fmt.Fprintf(&text, "Edited %s (%s).\n", in.FilePath, counted(change.count, "replacement"))
	cut := change.count > maxDiffMatches
	for line := range strings.Lines(udiff.Unified(in.FilePath, in.FilePath, change.before, after)) {
		if len(line) > maxDiffLine {
			line = strings.ToValidUTF8(line[:maxDiffLine], "") + "…\n"
		}
		if text.Len()+len(line) > maxDiffSize {
			cut = true
			break
		}
		text.WriteString(line)
	}
	if cut {
		text.WriteString("[The rest of the diff is not shown.]")
	}
	return text.String()
}
