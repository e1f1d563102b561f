package wire

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = "\x00\x00\x00\x0f" + "\x02" + "\x00\x00\x00\x00\x00\x00\x01\x02" + "\x03run" + "{}"

func TestTheFrameFormat(t *testing.T) {
	t.Parallel()
	want := frame{kind: kindCall, id: 258, method: "run", payload: []byte("{}")}
	data, err := want.encode(15)
	require.NoError(t, err)
	assert.Equal(t, sample, string(data))
	got, err := readFrame(iotest.OneByteReader(strings.NewReader(sample)), 15)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = want.encode(14)
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = readFrame(strings.NewReader(sample[:lengthBytes]), 14)
	assert.ErrorIs(t, err, ErrTooLarge, "by its length alone")
	_, err = frame{method: strings.Repeat("m", 256)}.encode(DefaultMaxFrame)
	assert.ErrorContains(t, err, "at most 255 bytes")
}

func TestACutFrameIsNoCleanEnd(t *testing.T) {
	t.Parallel()
	for n := 1; n < len(sample); n++ {
		_, err := readFrame(strings.NewReader(sample[:n]), 100)
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF, "after %d bytes", n)
	}
}

// FuzzReadFrame checks that whatever is accepted is exactly a frame's encoding.
func FuzzReadFrame(f *testing.F) {
	for _, seed := range []string{
		sample, sample + sample, "", "\x00\x00\x00\x00", "\xff\xff\xff\xff", "stray output\n",
		strings.Replace(sample, "\x03run", "\xffrun", 1), strings.Replace(sample, "\x0f\x02", "\x0f\x09", 1),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 10
		for reader := bytes.NewReader(data); ; {
			start := len(data) - reader.Len()
			got, err := readFrame(reader, limit)
			read := data[start : len(data)-reader.Len()]
			require.LessOrEqual(t, len(read), lengthBytes+limit)
			if err != nil {
				return
			}
			require.True(t, got.kind >= kindHello && got.kind <= kindNote)
			again, err := got.encode(limit)
			require.NoError(t, err)
			require.Equal(t, read, again)
		}
	})
}
