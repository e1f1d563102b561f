package files

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestAnEditChangesNoByteOutsideItsMatches(t *testing.T) {
	t.Parallel()
	type form struct {
		bom      string
		encoding encoding.Encoding
		letters  string
	}
	forms := []form{
		{"", unicode.UTF8, "é€ř😀"},
		{"\xEF\xBB\xBF", unicode.UTF8, "é€ř😀"},
		{"\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "é€ř😀\u0a0d"},
		{"\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "é€ř😀\u0a0d"},
		{"", charmap.Windows1252, "éü"},
	}
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom(forms).Draw(t, "form")
		pieces := append(strings.Split(form.letters, ""), "a", " ", "\t", "\n", "\r\n", "\r\r\n")
		filler := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(p []string) string { return strings.Join(p, "") })
		outside := rapid.SliceOfN(filler, 2, 5).Draw(t, "outside")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"})

		before, after := outside[0], outside[0]
		for _, text := range outside[1:] {
			ends := ending.Draw(t, "ending")
			before += "<é" + ends + ">" + text
			after += "new" + ends + ends + "é" + text
		}
		encode := func(text string) []byte {
			data, err := form.encoding.NewEncoder().String(text)
			require.NoError(t, err)
			return []byte(form.bom + data)
		}

		change, err := replace(encode(before), "<é\n>", "new\n\né", len(outside) > 2)
		require.NoError(t, err)
		require.Equal(t, encode(after), change.data)
	})
}
