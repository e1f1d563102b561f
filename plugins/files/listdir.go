package files

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed listdir.md
var listDirDescription string

const maxEntries = 1000

type listDirInput struct {
	Path string `json:"path" jsonschema:"Absolute or relative; . is the working directory"`
}

func (in listDirInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.Path}
}

func listDir(ctx context.Context, call sdk.Call, in listDirInput) (sdk.Result, error) {
	listing, err := call.Executor().ListDir(ctx, in.Path, maxEntries)
	if err != nil {
		return sdk.Result{}, err
	}
	if listing.Total == 0 {
		return sdk.Result{Text: "[The directory is empty.]"}, nil
	}
	var text strings.Builder
	for _, entry := range listing.Entries {
		text.WriteString(oneLine(entry.Name) + detail(entry) + "\n")
	}
	if listing.Total > len(listing.Entries) {
		fmt.Fprintf(&text, "[The first %d of %d entries. Find others with Glob.]", len(listing.Entries), listing.Total)
	}
	return sdk.Result{Text: text.String()}, nil
}

func detail(entry sdk.DirEntry) string {
	switch entry.Kind {
	case sdk.KindDir:
		return "/"
	case sdk.KindFile:
		return " (" + counted(int(entry.Size), "byte") + ")"
	case sdk.KindSymlink:
		return " -> " + oneLine(entry.Target)
	default:
		return " (not a regular file)"
	}
}
