package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk/textfile"
)

// replacement is a file after an edit.
type replacement struct {
	data   []byte
	before string // the text that was matched against, with LF endings
	count  int
}

// replace matches in the file's text as Read shows it, but copies all bytes
// outside the matches from the file itself, so they cannot change.
func replace(data []byte, old, with string, all bool) (replacement, error) {
	encoding, isText := textfile.Detect(data)
	if !isText {
		return replacement{}, errors.New("is a binary file, which Edit cannot change")
	}
	text := encoding.Decode(data[encoding.BOM:])
	change := replacement{before: textfile.Normalize(text)}
	change.count = strings.Count(change.before, old)
	if err := checkMatches(change.before, old, change.count, all); err != nil {
		return replacement{}, err
	}
	if size := len(data) + change.count*(len(with)-len(old)); size > maxFileSize {
		return replacement{}, fmt.Errorf("the edit would take it over the limit of %d bytes", maxFileSize)
	}

	source := cursor{encoding: encoding, text: text, data: data[encoding.BOM:], endsWithCR: !strings.Contains(text, "\n")}
	change.data = append(make([]byte, 0, len(data)+len(with)), data[:encoding.BOM]...)
	ending := source.nextEnding("\n")
	for rest := change.before; ; {
		between, after, found := strings.Cut(rest, old)
		if !found {
			change.data = append(change.data, source.data...)
			return change, nil
		}
		skipped, kept := source.advance(between)
		if end := strings.LastIndexByte(skipped, '\n'); end >= 0 {
			ending = source.nextEnding(endingAt(skipped, end))
		}
		matched, _ := source.advance(old)
		encoded, err := encoding.Encode(withEndings(with, matched, ending))
		if err != nil {
			return replacement{}, fmt.Errorf("%w: write it as an escape, or convert the file first", err)
		}
		if end := strings.LastIndexByte(matched, '\n'); end >= 0 {
			ending = source.nextEnding(endingAt(matched, end))
		}
		change.data, rest = append(append(change.data, kept...), encoded...), after
	}
}

func checkMatches(text, old string, count int, all bool) error {
	first := strings.Index(text, old)
	switch {
	case count == 0 && strings.TrimSpace(old) != "" && strings.Contains(withoutSpace(text), withoutSpace(old)):
		return errors.New("old_string was found only with different whitespace: copy its tabs, spaces and line breaks exactly")
	case count == 0:
		return errors.New("old_string was not found: copy it exactly, without the line numbers that Read adds")
	case !all && strings.Contains(text[first+1:], old): // which also finds one that overlaps
		return fmt.Errorf("old_string occurs %d times, first on line %d: add nearby lines to make it unique, or set replace_all",
			max(count, 2), 1+strings.Count(text[:first], "\n"))
	}
	return nil
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// cursor moves through a file's text and its bytes in step.
type cursor struct {
	encoding   textfile.Encoding
	text       string
	data       []byte
	endsWithCR bool // its lines, if it has several, end with a lone CR
}

// advance passes over what reads as normalized, and returns it as it really is.
func (c *cursor) advance(normalized string) (text string, data []byte) {
	end := 0
	for i := range len(normalized) {
		if normalized[i] == '\n' && !c.endsWithCR && c.text[end] == '\r' {
			end++
		}
		end++
	}
	size := c.encoding.Size(c.text[:end])
	text, data = c.text[:end], c.data[:size]
	c.text, c.data = c.text[end:], c.data[size:]
	return text, data
}

// nextEnding returns how the current line ends, or fallback if it does not.
func (c *cursor) nextEnding(fallback string) string {
	if c.endsWithCR && strings.Contains(c.text, "\r") {
		return "\r"
	}
	if end := strings.IndexByte(c.text, '\n'); end >= 0 {
		return endingAt(c.text, end)
	}
	return fallback
}

func endingAt(text string, lineFeed int) string {
	if lineFeed > 0 && text[lineFeed-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// withEndings gives each line of text the ending of the same line of matched.
// Further lines end like the one before, or with ending if none came before.
func withEndings(text, matched, ending string) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		content, ends := strings.CutSuffix(line, "\n")
		result.WriteString(content)
		if end := strings.IndexByte(matched, '\n'); end >= 0 {
			ending, matched = endingAt(matched, end), matched[end+1:]
		}
		if ends {
			result.WriteString(ending)
		}
	}
	return result.String()
}
