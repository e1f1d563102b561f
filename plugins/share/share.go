// Package share is the plugin with which a model hands files to the person.
package share

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxImageBytes = 10 << 20

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "share", Version: "1.0.0", Label: "Sharing", Description: "Hand files and pictures to the person."}
}

func (plugin) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "ShareFile", Description: "Give the person a file to download, of up to 25 MiB.", ReadOnly: true, Deferred: true,
	}, shareFile))
	host.AddTool(sdk.NewTool(sdk.Spec{
		Name: "ShareImage", Description: "Show the person a PNG, JPEG, GIF or WebP picture, of up to 10 MiB.", ReadOnly: true, Deferred: true,
	}, shareImage))
	return nil
}

type input struct {
	FilePath string `json:"file_path"`
}

func (in input) Validate() error {
	if in.FilePath == "" {
		return errors.New("file_path is empty")
	}
	return nil
}

func (in input) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.FilePath}
}

func shareFile(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	data, err := call.Executor().ReadFile(ctx, in.FilePath, sdk.MaxFileBytes)
	if err != nil {
		return sdk.Result{}, err
	}
	return handOver(in.FilePath, data), nil
}

// shareImage goes by content, since names lie.
func shareImage(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	data, err := call.Executor().ReadFile(ctx, in.FilePath, maxImageBytes)
	if err != nil {
		return sdk.Result{}, err
	}
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data)) {
		return sdk.Result{}, fmt.Errorf("%s is not a PNG, JPEG, GIF or WebP picture: convert it, or use ShareFile", in.FilePath)
	}
	return handOver(in.FilePath, data), nil
}

func handOver(filePath string, data []byte) sdk.Result {
	name := path.Base(filePath)
	return sdk.Result{Text: fmt.Sprintf("Shared %s (%d bytes) with the person.", name, len(data)), Files: []sdk.File{{Name: name, Data: data}}}
}
