package transfer

import (
	"bufio"
	"compress/gzip"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elowend/elowen/internal/fault"
)

// MaxBytes bounds an import, once it is unpacked.
const MaxBytes = 2 << 30

// ErrTooLarge refuses an import over [MaxBytes].
var ErrTooLarge = fault.New(fault.TooLarge, "import_too_large", "an import is at most 2 GiB")

// asText unpacks a gzip file, such as an archive, and follows a byte order mark.
func asText(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fault.New(fault.Invalid, "invalid_export", "the file is damaged or cut short: %v", err)
		}
		file = unpacked
	}
	return transform.NewReader(&bounded{file, MaxBytes}, unicode.BOMOverride(transform.Nop)), nil
}

type bounded struct {
	from io.Reader
	room int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.room -= int64(n); b.room < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}
