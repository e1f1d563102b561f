package files

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed write.md
var writeDescription string

type writeInput struct {
	FilePath string `json:"file_path"`
	Content  string `json:"content"`
}

func (in writeInput) Validate() error {
	if in.FilePath == "" {
		return errNoPath
	}
	if len(in.Content) > maxFileSize {
		return fmt.Errorf("content has %d bytes, over the limit of %d", len(in.Content), maxFileSize)
	}
	return nil
}

func (in writeInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectEdit, Path: in.FilePath}
}

func write(ctx context.Context, call sdk.Call, in writeInput) (sdk.Result, error) {
	verb := "Replaced"
	file, digest, err := loadSeen(ctx, call, in.FilePath)
	if errors.Is(err, fs.ErrNotExist) {
		verb = "Created"
		file.Path, err = call.Executor().Resolve(ctx, in.FilePath)
	}
	if err != nil {
		return sdk.Result{}, err
	}
	data := []byte(in.Content)
	if err := call.Executor().WriteFile(ctx, in.FilePath, data, digest); err != nil {
		return sdk.Result{}, adviseOnChange(err)
	}
	undo := sdk.UndoCreation(file.Path, data)
	if digest != "" {
		undo = sdk.UndoChange(file.Path, file.Data, data)
	}
	return sdk.Result{
		Text:     fmt.Sprintf("%s %s (%s).", verb, in.FilePath, counted(len(data), "byte")),
		Diff:     shownDiff(in.FilePath, file.Data, data),
		Undo:     []sdk.Undo{undo},
		Remember: seen(file.Path, data),
	}, nil
}
