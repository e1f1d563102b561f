package textfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk/textfile"
)

func TestTextSurvivesItsEncoding(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		"":                                   "",
		"café":                               "café",
		"\xEF\xBB\xBFcafé":                   "café",
		"caf\xE9 \x80\x93\x81":               "café €“\u0081",
		"žluť \xFF":                          "žluť \xFF",
		"\xFF\xFEa\x00\x3D\xD8\x00\xDE":      "a😀",
		"\xFE\xFF\x00a\xD8\x3D\xDE\x00":      "a😀",
		"c\x00a\x00f\x00\xE9\x00\n\x00":      "café\n",
		"\x00c\x00a\x00f\x00\xE9\x00\n":      "café\n",
		"\x1b[31mred\x1b[0m\rover\x08\x08\n": "\x1b[31mred\x1b[0m\rover\x08\x08\n",
	} {
		encoding, isText := textfile.Detect([]byte(data))
		require.True(t, isText, "%q", data)
		body := []byte(data[encoding.BOM:])
		assert.Equal(t, want, encoding.Decode(body))
		assert.Len(t, body, encoding.Size(want))
		encoded, err := encoding.Encode(want)
		require.NoError(t, err)
		assert.Equal(t, body, encoded)
	}
}

func TestBinaryIsNotText(t *testing.T) {
	t.Parallel()
	for _, data := range []string{
		"\x7fELF\x02\x01\x01\x00\x00\x00", "\x00\x00\x00\x00", "text\x00more text\n", "\x8b\x01\x02\x03\xfe",
		"\xFF\xFE\x00\x00a\x00\x00\x00", // UTF-32
	} {
		_, isText := textfile.Detect([]byte(data))
		assert.False(t, isText, "%q", data)
	}
}
