package files

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/elowend/elowen/plugins/sdk"
)

// The strictest limits among model providers. An image that a provider refuses
// would stay in the history and fail every later request.
const (
	maxImageSize = 5_000_000 / 4 * 3 // 5 MB in base64
	maxImageSide = 8000
)

type picture struct {
	mediaType     string
	width, height int
}

// identifyImage goes by content, since names lie. A file whose header is damaged
// is no image.
func identifyImage(file sdk.Chunk) (picture, bool) {
	var mediaType string
	var measure func(io.Reader) (image.Config, error)
	switch data := file.Data; {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		mediaType, measure = "image/png", png.DecodeConfig
	case bytes.HasPrefix(data, []byte("\xFF\xD8\xFF")):
		mediaType, measure = "image/jpeg", jpeg.DecodeConfig
	case bytes.HasPrefix(data, []byte("GIF8")) && bytes.IndexByte(data, 0) >= 0:
		mediaType, measure = "image/gif", gif.DecodeConfig
	case len(data) >= 30 && string(data[:4]) == "RIFF" && string(data[8:12]) == "WEBP":
		return identifyWebP(data)
	default:
		return picture{}, false
	}
	config, err := measure(bytes.NewReader(file.Data))
	return picture{mediaType, config.Width, config.Height}, err == nil
}

// identifyWebP reads the size from the first chunk, as RFC 9649 lays it out.
func identifyWebP(data []byte) (picture, bool) {
	field := func(offset, shift, bits int) int {
		return int(binary.LittleEndian.Uint32(data[offset:]) >> shift & (1<<bits - 1))
	}
	switch string(data[12:16]) {
	case "VP8 ":
		return picture{"image/webp", field(26, 0, 14), field(26, 16, 14)}, true
	case "VP8L":
		return picture{"image/webp", field(21, 0, 14) + 1, field(21, 14, 14) + 1}, true
	case "VP8X":
		return picture{"image/webp", field(24, 0, 24) + 1, field(26, 8, 24) + 1}, true
	default:
		return picture{}, false
	}
}

func (p picture) result(file sdk.Chunk) (sdk.Result, error) {
	about := fmt.Sprintf("%s, %dx%d, %d bytes", p.mediaType, p.width, p.height, file.Size)
	if file.Size > maxImageSize || max(p.width, p.height) > maxImageSide {
		return sdk.Result{}, fmt.Errorf("the image (%s) is over the limit of %d bytes or %d pixels a side: read a smaller copy",
			about, maxImageSize, maxImageSide)
	}
	return sdk.Result{Text: "[" + about + "]", Images: []sdk.Image{{MediaType: p.mediaType, Data: file.Data}}}, nil
}
