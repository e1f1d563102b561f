//go:build unix

package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/files"
	"github.com/elowend/elowen/plugins/sdk"
)

type args = tooltest.Args

func named(path string) args { return args{"file_path": path} }

func TestReadShowsAnyFormAsPlainLines(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	for _, content := range []string{
		"é\nb\n", "é\r\nb\r\n", "é\r\nb\n", "é\rb\r", "\xEF\xBB\xBFé\nb\n", "\xE9\r\nb\r\n",
		"\xFF\xFE\xE9\x00\r\x00\n\x00b\x00\n\x00", "\xFE\xFF\x00\xE9\x00\n\x00b\x00\n", "\xE9\x00\n\x00b\x00\n\x00",
	} {
		h.WriteFile("f", content)
		assert.Equal(t, "1\té\n2\tb\n", h.Succeed("Read", named("f")), "%q", content)
	}
	h.WriteFile("f", "\xEF\xBB\xBF")
	assert.Equal(t, "[The file is empty.]", h.Succeed("Read", named("f")))
}

func TestReadPages(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.WriteFile("f", strings.Repeat("x\n", 2500)+"last")
	assert.True(t, strings.HasSuffix(h.Succeed("Read", named("f")), "\n2000\tx\n[Lines 1-2000 of 2501. Continue with offset=2001.]"))
	assert.Equal(t, "2500\tx\n2501\tlast", h.Succeed("Read", args{"file_path": "f", "offset": 2500, "limit": 2}))
	assert.Equal(t, "f: has 2501 lines, so offset 2502 is past its end", h.Fail("Read", args{"file_path": "f", "offset": 2502}))
	assert.Contains(t, h.Fail("Read", args{"file_path": "f", "limit": -1}), "negative")
	assert.Equal(t, "absent: no such file or directory", h.Fail("Read", named("absent")))
}

func TestAPageOverTheLimitIsNotRead(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.WriteFile("f", strings.Repeat("1234567\n", 100))
	h.InlineLimit = 900 // the text fits, but not with its numbers
	assert.Contains(t, h.Fail("Read", named("f")), "use offset=1 and limit=73 or less")
	assert.Contains(t, h.Fail("Write", args{"file_path": "f", "content": ""}), "has not been read")
	assert.Contains(t, h.Fail("Read", args{"file_path": "f", "limit": 82}), "over the limit", "the notice counts")
	assert.LessOrEqual(t, len(h.Succeed("Read", args{"file_path": "f", "limit": 73})), 900)

	h.WriteFile("long", strings.Repeat("x", 1000)+"\nshort\n")
	assert.Contains(t, h.Fail("Read", named("long")), "line 1 alone is over the limit")
	assert.Equal(t, "2\tshort\n", h.Succeed("Read", args{"file_path": "long", "offset": 2}))
}

func TestReadPagesThroughAHugeFile(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	line := strings.Repeat("€", 333)
	h.WriteFile("log", strings.Repeat(line+"\r\n", 17_000)+"end")
	const straddling = 16<<20/1001 + 1
	assert.Equal(t, fmt.Sprintf("%d\t%s\n[Lines %[1]d-%[1]d of 17001. Continue with offset=%[3]d.]", straddling, line, straddling+1),
		h.Succeed("Read", args{"file_path": "log", "offset": straddling, "limit": 1}))
	assert.Contains(t, h.Succeed("Read", args{"file_path": "log", "limit": 1}), "[Lines 1-1. Continue")
	assert.Contains(t, h.Fail("Edit", args{"file_path": "log", "old_string": "end", "new_string": ""}), "use a shell command")
}

func TestReadPagesStoredOutput(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	path, err := h.Call().Executor().StoreOutput(t.Context(), "out.txt", []byte("a\nb\n"))
	require.NoError(t, err)
	assert.Equal(t, "2\tb\n", h.Succeed("Read", args{"file_path": path, "offset": 2}))
}

func TestWhatIsNotTextGetsAMessage(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.Scope.Roots = append(h.Scope.Roots, os.DevNull)
	require.NoError(t, syscall.Mkfifo(h.Path("fifo"), 0o600))
	for path, want := range map[string]string{"fifo": "is a FIFO", os.DevNull: "is a device", ".": "is a directory"} {
		assert.Contains(t, h.Fail("Read", named(path)), want)
	}
	assert.Contains(t, h.Fail("Write", args{"file_path": "fifo", "content": "x"}), "is a FIFO")
	assert.Contains(t, h.Fail("Edit", args{"file_path": "fifo", "old_string": "a", "new_string": "b"}), "is a FIFO")
	assert.Contains(t, h.Fail("Grep", args{"pattern": "a", "path": "fifo"}), "is a FIFO")
	assert.Contains(t, h.Fail("ListDir", args{"path": "fifo"}), "not a directory")
	assert.Equal(t, "No matches.\n", h.Succeed("Grep", args{"pattern": "a"}))

	h.WriteFile("broken.png", "\x89PNG\r\n\x1a\n\x00\x00")
	assert.Contains(t, h.Fail("Read", named("broken.png")), "is a binary file of 10 bytes")
}

func TestReadImages(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	var asPNG, asJPEG, asGIF, wide bytes.Buffer
	require.NoError(t, png.Encode(&asPNG, picture))
	require.NoError(t, jpeg.Encode(&asJPEG, picture, nil))
	require.NoError(t, gif.Encode(&asGIF, picture, nil))
	const riff = "RIFF\x16\x00\x00\x00WEBP"
	for content, mediaType := range map[string]string{
		asPNG.String(): "image/png", asJPEG.String(): "image/jpeg", asGIF.String(): "image/gif",
		riff + "VP8X\x0a\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x01\x00\x00": "image/webp",
		riff + "VP8L\x0a\x00\x00\x00\x2f\x02\x40\x00\x00\x00\x00\x00\x00\x00": "image/webp",
		riff + "VP8 \x0a\x00\x00\x00\x00\x00\x00\x9d\x01\x2a\x03\x00\x02\x00": "image/webp",
	} {
		h.WriteFile("misnamed.txt", content)
		result := h.Run(t.Context(), "Read", named("misnamed.txt"))
		assert.Equal(t, []sdk.Image{{MediaType: mediaType, Data: []byte(content)}}, result.Images)
		assert.Contains(t, result.Text, "3x2")
	}
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 8001, 1))))
	h.WriteFile("wide.png", wide.String())
	assert.Contains(t, h.Fail("Read", named("wide.png")), "read a smaller copy")
}

func TestReadPDF(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.WriteFile("a.pdf", `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R
/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 41>> stream
BT /F1 12 Tf 20 100 Td (Hello, PDF) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
`)
	assert.Equal(t, "1\t[Page 1]\n2\tHello, PDF\n", h.Succeed("Read", named("a.pdf")))
	h.WriteFile("b.pdf", "%PDF-1.4 and nothing more")
	assert.Contains(t, h.Fail("Read", named("b.pdf")), "cannot be read as a PDF")
}

func BenchmarkReadSmallFile(b *testing.B) {
	h := tooltest.New(b, files.New())
	h.WriteFile("f", strings.Repeat("a line of an ordinary length\n", 30))
	b.ReportAllocs()
	for b.Loop() {
		h.Run(b.Context(), "Read", named("f"))
	}
}
