package files

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

const (
	// maxCompared bounds the time that a diff for people takes, and maxShownDiff its size.
	maxCompared  = 2 << 20
	maxShownDiff = 64 << 10
	// cutMark has the form of a diff's own remarks.
	cutMark = "\\ The rest of the diff is not shown.\n"
)

// shownDiff compares two versions of a text file, line endings and encoding aside.
func shownDiff(path string, before, after []byte) string {
	if len(before)+len(after) > maxCompared || !isText(before) || !isText(after) {
		return ""
	}
	name := oneLine(path)
	diff := udiff.Unified(name, name, withLF(textfile.Text(before)), withLF(textfile.Text(after)))
	if len(diff) > maxShownDiff {
		diff = diff[:strings.LastIndexByte(diff[:maxShownDiff], '\n')+1] + cutMark
	}
	return diff
}

func isText(data []byte) bool {
	_, is := textfile.Detect(data)
	return is
}

// Preview implements [sdk.Previewer].
func (in writeInput) Preview(ctx context.Context, call sdk.Call) string {
	file, _, err := loadSeen(ctx, call, in.FilePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return shownDiff(in.FilePath, file.Data, []byte(in.Content))
}

// Preview implements [sdk.Previewer].
func (in editInput) Preview(ctx context.Context, call sdk.Call) string {
	file, _, err := loadSeen(ctx, call, in.FilePath)
	if err != nil {
		return ""
	}
	change, err := replace(file.Data, withLF(in.OldString), withLF(in.NewString), in.ReplaceAll)
	if err != nil {
		return ""
	}
	return shownDiff(in.FilePath, file.Data, change.data)
}
