package executor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxPDFText = 16 << 20
	pdfTimeout = time.Minute
)

// ReadPDF implements [sdk.Executor] with Poppler's pdftotext, which is given
// the open file and not its name.
func (h *Host) ReadPDF(ctx context.Context, path string) ([]byte, error) {
	location, err := h.readable(path)
	if err != nil {
		return nil, err
	}
	file, _, err := openRegular(location, os.O_RDONLY)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer func() { _ = file.Close() }()

	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	text, complaints := boundedBuffer{limit: maxPDFText}, boundedBuffer{limit: 500}
	cmd := exec.CommandContext(ctx, "pdftotext", "-layout", "-enc", "UTF-8", "-", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = file, &text, &complaints
	cmd.Env = commandEnvironment(os.Environ(), "")
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("reading a PDF needs the program pdftotext: install poppler-utils (poppler on macOS)")
	case ctx.Err() != nil:
		return nil, pathError(path, ctx.Err())
	case err != nil:
		return nil, fmt.Errorf("%s: cannot be read as a PDF (%w): %s", path, err, bytes.TrimSpace(complaints.data))
	case text.overflowed:
		return nil, fmt.Errorf("%s: %w: its text has over %d bytes", path, sdk.ErrTooLarge, maxPDFText)
	}
	return text.data, nil
}

// boundedBuffer keeps the start of what is written to it.
type boundedBuffer struct {
	limit      int
	data       []byte
	overflowed bool
}

var _ io.Writer = (*boundedBuffer)(nil)

func (b *boundedBuffer) Write(data []byte) (int, error) {
	kept := min(len(data), b.limit-len(b.data))
	b.data = append(b.data, data[:kept]...)
	b.overflowed = b.overflowed || kept < len(data)
	return len(data), nil
}
