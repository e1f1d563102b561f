package files

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

//go:embed read.md
var readDescription string

const defaultLines = 2000

type readInput struct {
	FilePath string `json:"file_path" jsonschema:"Absolute, or relative to the working directory"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Number of lines"`
}

func (in readInput) Validate() error {
	if in.FilePath == "" {
		return errNoPath
	}
	if in.Offset < 0 || in.Limit < 0 {
		return errors.New("offset and limit cannot be negative")
	}
	return nil
}

func (in readInput) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.FilePath}
}

func read(ctx context.Context, call sdk.Call, in readInput) (sdk.Result, error) {
	file, err := call.Executor().ReadChunk(ctx, in.FilePath, 0, maxFileSize)
	if err != nil {
		return sdk.Result{}, err
	}
	var result sdk.Result
	if picture, ok := identifyImage(file); ok {
		result, err = picture.result(file)
	} else {
		result.Text, err = readText(ctx, call, in, file)
	}
	if err != nil {
		return sdk.Result{}, fmt.Errorf("%s: %w", in.FilePath, err)
	}
	if file.Size <= maxFileSize {
		result.Remember = seen(file.Path, file.Data)
	}
	return result, nil
}

func readText(ctx context.Context, call sdk.Call, in readInput, file sdk.Chunk) (string, error) {
	p := page{first: max(in.Offset, 1), limit: cmp.Or(in.Limit, defaultLines), room: call.InlineLimit()}
	if bytes.HasPrefix(file.Data, []byte("%PDF-")) {
		text, err := call.Executor().ReadPDF(ctx, file.Path)
		if err != nil {
			return "", err
		}
		if len(bytes.TrimSpace(text)) == 0 {
			return "[This PDF holds no text. It may be a scan, which needs OCR.]", nil
		}
		p.feed(markPages(string(text)))
		return p.render(true)
	}
	encoding, isText := textfile.Detect(file.Data)
	if !isText {
		return "", fmt.Errorf("is a binary file of %d bytes, which Read cannot show: inspect it with a shell command", file.Size)
	}
	complete, err := feedFile(ctx, call.Executor(), &p, file, encoding)
	if err != nil {
		return "", err
	}
	return p.render(complete)
}

// feedFile gives the page as much of a file as it needs, and reports whether
// that was all of it.
func feedFile(ctx context.Context, exec sdk.Executor, p *page, file sdk.Chunk, encoding textfile.Encoding) (bool, error) {
	offset, data := int64(encoding.BOM), file.Data[encoding.BOM:]
	for {
		text := encoding.Decode(data)
		if len(data) == 0 || offset+int64(len(data)) >= file.Size {
			p.feed(textfile.Normalize(text))
			return true, nil
		}
		// Stopping at a line's end splits no character and no CRLF.
		if end := strings.LastIndexByte(text, '\n'); end >= 0 {
			text = text[:end+1]
		}
		p.feed(textfile.Normalize(text))
		if p.isFull() || ctx.Err() != nil {
			return false, ctx.Err()
		}
		offset += int64(encoding.Size(text))
		next, err := exec.ReadChunk(ctx, file.Path, offset, maxFileSize)
		if err != nil {
			return false, err
		}
		data = next.Data
	}
}

func markPages(text string) string {
	var marked strings.Builder
	for i, content := range strings.Split(strings.TrimSuffix(text, "\f"), "\f") {
		fmt.Fprintf(&marked, "[Page %d]\n%s\n", i+1, strings.TrimRight(content, "\n"))
	}
	return marked.String()
}
