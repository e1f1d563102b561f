package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/elowend/elowen/plugins/sdk"
)

// maxFileSize is the most that is held in memory, and so the largest file that
// can be changed. Read pages through larger ones.
const maxFileSize = 16 << 20

var errNoPath = errors.New("file_path is empty")

// seen is what a result remembers so that the file may be changed. It is kept
// under the real path, which makes all names of a file count as one.
func seen(location string, data []byte) map[string]string {
	return map[string]string{location: sdk.Digest(data)}
}

// loadSeen returns a file with its digest, provided that the conversation has
// seen it as it is now.
func loadSeen(ctx context.Context, call sdk.Call, path string) (sdk.Chunk, string, error) {
	file, err := call.Executor().ReadChunk(ctx, path, 0, maxFileSize)
	if err != nil {
		return file, "", err
	}
	if file.Size > maxFileSize {
		return file, "", fmt.Errorf("%s has %d bytes, over the limit of %d for a change: use a shell command", path, file.Size, maxFileSize)
	}
	digest := call.Recall(file.Path)
	if digest == "" {
		return file, "", fmt.Errorf("%s exists and has not been read: Read it before you change it", path)
	}
	if digest != sdk.Digest(file.Data) {
		return file, "", adviseOnChange(fmt.Errorf("%s: %w", path, sdk.ErrChanged))
	}
	return file, digest, nil
}

func adviseOnChange(err error) error {
	if errors.Is(err, sdk.ErrChanged) {
		return fmt.Errorf("%w, so nothing was written: Read it again first", err)
	}
	return err
}

// counted writes a number with its noun.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
