package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// partBytes bounds the memory of a copy, and each operation on a link.
	partBytes = 8 << 20
	// numberedNames are tried before a file is named after its attachment's id.
	numberedNames = 20
)

// Deliver copies an upload into a conversation's working directory, and returns
// its path there. It replaces no file, and doing it again finds the first copy.
func (s *Service) Deliver(ctx context.Context, c conversations.Conversation, target sdk.Executor, a journal.Attachment) (string, error) {
	file, err := s.Open(c, a)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for n := 1; ; n++ {
		location := path.Join(c.WorkDir, uploadsDir, nthName(a, n))
		err := copyTo(ctx, target, location, io.NewSectionReader(file, 0, a.Size))
		if taken := errors.Is(err, sdk.ErrChanged) || errors.Is(err, sdk.ErrNotRegular); !taken || n > numberedNames {
			return location, err
		}
	}
}

func nthName(a journal.Attachment, n int) string {
	extension := path.Ext(a.Name)
	switch {
	case n == 1:
		return a.Name
	case n > numberedNames:
		return a.ID + "-" + a.Name
	}
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(a.Name, extension), n, extension)
}

// copyTo goes on with a copy that was cut off between two parts. It fails with
// [sdk.ErrChanged] if the location holds anything else.
func copyTo(ctx context.Context, target sdk.Executor, location string, content *io.SectionReader) error {
	buffer := make([]byte, min(content.Size(), partBytes))
	for offset := int64(0); offset == 0 || offset < content.Size(); offset += partBytes {
		part := buffer[:min(content.Size()-offset, partBytes)]
		if _, err := io.ReadFull(content, part); err != nil {
			return fmt.Errorf("read an upload: %w", err)
		}
		there, err := target.ReadChunk(ctx, location, offset, int64(len(part)))
		switch {
		case offset == 0 && errors.Is(err, fs.ErrNotExist):
			err = target.WriteFile(ctx, location, part, "")
		case err != nil:
		case offset > 0 && there.Size == offset:
			err = target.AppendFile(ctx, location, part, offset)
		case there.Size > content.Size() || !bytes.Equal(there.Data, part):
			err = sdk.ErrChanged
		}
		if err != nil {
			return err
		}
	}
	return nil
}
