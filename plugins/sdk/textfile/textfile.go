// Package textfile reads and writes text as people save it: in UTF-8, UTF-16 or
// Latin-1, with or without a byte order mark, and with any line endings.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Charset is a way to write characters as bytes.
type Charset string

// The charsets that are recognised.
const (
	UTF8    Charset = "UTF-8"
	UTF16LE Charset = "UTF-16LE"
	UTF16BE Charset = "UTF-16BE"
	// Latin1 is read as Windows-1252, as browsers read it.
	Latin1 Charset = "Latin-1"
)

// windows1252 holds the characters of the bytes 0x80 to 0x9F.
const windows1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ"

// sampleSize is how much of a file decides whether it is text.
const sampleSize = 8192

// Encoding is how a file holds its text.
type Encoding struct {
	Charset Charset
	// BOM is the length of the byte order mark, which is no part of the text.
	BOM int
}

// Detect finds the encoding of a file, and reports whether it is text at all.
func Detect(data []byte) (encoding Encoding, isText bool) {
	sample := data[:min(len(data), sampleSize)]
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		return Encoding{UTF8, 3}, true
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		encoding = Encoding{UTF16LE, 2}
		return encoding, !strings.ContainsRune(encoding.Decode(sample), 0)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		encoding = Encoding{UTF16BE, 2}
		return encoding, !strings.ContainsRune(encoding.Decode(sample), 0)
	case bytes.IndexByte(sample, 0) >= 0:
		for _, charset := range []Charset{UTF16LE, UTF16BE} {
			if encoding = (Encoding{Charset: charset}); len(data)%2 == 0 && isMostlyASCII(encoding.Decode(sample)) {
				return encoding, true
			}
		}
		return Encoding{}, false
	case utf8.Valid(data) || isDamagedUTF8(data):
		return Encoding{Charset: UTF8}, true
	default:
		return Encoding{Charset: Latin1}, controls(string(sample)) <= len(sample)/20
	}
}

// Text returns a file's text in UTF-8, without its byte order mark. Bytes that
// mean nothing become U+FFFD.
func Text(data []byte) string {
	encoding, _ := Detect(data)
	return strings.ToValidUTF8(encoding.Decode(data[encoding.BOM:]), "\uFFFD")
}

func isMostlyASCII(text string) bool {
	ascii := 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			ascii++
		}
	}
	return controls(text) == 0 && 2*ascii > utf8.RuneCountInString(text)
}

// controls counts the control characters that text files have no use for.
func controls(text string) (count int) {
	for i := range len(text) {
		if text[i] < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(text[i])) {
			count++
		}
	}
	return count
}

// isDamagedUTF8 tells UTF-8 with a few stray bytes from Latin-1, in which valid
// sequences hardly ever come about.
func isDamagedUTF8(data []byte) bool {
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		data = data[size:]
	}
	return balance >= 0
}

// IsUTF16 reports whether characters are made of two-byte units.
func (e Encoding) IsUTF16() bool { return e.Charset == UTF16LE || e.Charset == UTF16BE }

// Decode returns the text of data. Stray bytes in UTF-8 stay as they are.
func (e Encoding) Decode(data []byte) string {
	switch {
	case e.IsUTF16():
		var order binary.ByteOrder = binary.LittleEndian
		if e.Charset == UTF16BE {
			order = binary.BigEndian
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		return string(utf16.Decode(units))
	case e.Charset == Latin1:
		specials, text := []rune(windows1252), make([]byte, 0, len(data)+len(data)/8)
		for _, b := range data {
			r := rune(b)
			if b >= 0x80 && b < 0xA0 {
				r = specials[b-0x80]
			}
			text = utf8.AppendRune(text, r)
		}
		return string(text)
	default:
		return string(data)
	}
}

// Encode returns the bytes of text, without a byte order mark.
func (e Encoding) Encode(text string) ([]byte, error) {
	data := make([]byte, 0, e.Size(text))
	switch {
	case e.IsUTF16():
		var order binary.AppendByteOrder = binary.LittleEndian
		if e.Charset == UTF16BE {
			order = binary.BigEndian
		}
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
	case e.Charset == Latin1:
		for _, r := range text {
			if i := strings.IndexRune(windows1252, r); i >= 0 {
				r = 0x80 + rune(utf8.RuneCountInString(windows1252[:i]))
			} else if r > 0xFF || r >= 0x80 && r < 0xA0 {
				return nil, fmt.Errorf("the file is in %s, which has no %q", e.Charset, r)
			}
			data = append(data, byte(r))
		}
	default:
		data = append(data, text...)
	}
	return data, nil
}

// Size returns how many bytes of the file a piece of its decoded text came from.
func (e Encoding) Size(text string) int {
	switch {
	case e.IsUTF16():
		units := 0
		for _, r := range text {
			units += utf16.RuneLen(r)
		}
		return 2 * units
	case e.Charset == Latin1:
		return utf8.RuneCountInString(text)
	default:
		return len(text)
	}
}

// Normalize ends each line with LF. A lone CR ends a line only in a text that
// has no LF; elsewhere it is a character like any other.
func Normalize(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
