package executor

import (
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxPatternLength = 10_000
	maxExcerpt       = 500
	// longLine is the length from which matching one line can take noticeable time.
	longLine = 256 << 10
)

// matcher finds the lines of a text that match a query.
type matcher struct {
	pattern   *regexp.Regexp
	multiline bool
	// Each match holds one of literals, in some letter case. Nil says nothing.
	literals []string
}

func newMatcher(query sdk.GrepQuery) (*matcher, error) {
	if len(query.Pattern) > maxPatternLength {
		return nil, fmt.Errorf("a pattern may have at most %d bytes", maxPatternLength)
	}
	flags := "m"
	if query.IgnoreCase {
		flags += "i"
	}
	if query.Multiline {
		flags += "s"
	}
	tree, err := syntax.Parse(query.Pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is RE2: escape literal ( [ { with a backslash; no look-around or back-references)", err)
	}
	pattern, err := regexp.Compile("(?" + flags + ")" + query.Pattern)
	if err != nil {
		return nil, err
	}
	return &matcher{pattern: pattern, multiline: query.Multiline, literals: requiredLiterals(tree)}, nil
}

// lines returns the numbers of the matching lines in rising order, or only
// enough of them to show that there are any.
func (m *matcher) lines(ctx context.Context, text string, firstOnly bool) []int {
	if prefix, _ := m.pattern.LiteralPrefix(); text == "" || !strings.Contains(text, prefix) {
		return nil
	}
	if m.multiline {
		return m.spannedLines(text)
	}
	var numbers []int
	number := 0
	for line := range strings.Lines(text) {
		if number++; ctx.Err() != nil {
			break
		}
		if m.find(ctx, strings.TrimSuffix(line, "\n")) != nil {
			if numbers = append(numbers, number); firstOnly {
				break
			}
		}
	}
	return numbers
}

// find returns the bounds of the first match in a line.
func (m *matcher) find(ctx context.Context, line string) []int {
	if len(line) < longLine {
		return m.pattern.FindStringIndex(line)
	}
	return m.pattern.FindReaderIndex(interruptible{ctx, strings.NewReader(line)})
}

// interruptible is a text that ends when its context does.
type interruptible struct {
	ctx  context.Context
	text *strings.Reader
}

func (i interruptible) ReadRune() (rune, int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return i.text.ReadRune()
}

func (m *matcher) spannedLines(text string) []int {
	var numbers []int
	number, position := 1, 0
	for _, match := range m.pattern.FindAllStringIndex(text, -1) {
		if match[0] == len(text) && strings.HasSuffix(text, "\n") {
			break // no line begins there
		}
		number += strings.Count(text[position:match[0]], "\n")
		position = match[0]
		last := number + strings.Count(text[match[0]:max(match[0], match[1]-1)], "\n")
		for n := number; n <= last; n++ {
			if len(numbers) == 0 || numbers[len(numbers)-1] < n {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers
}

// excerpt cuts a long line down to the surroundings of its first match.
func (m *matcher) excerpt(ctx context.Context, line string) string {
	line = strings.TrimSuffix(line, "\n")
	if len(line) <= maxExcerpt {
		return strings.Clone(line) // and lets go of the file
	}
	start := 0
	if match := m.find(ctx, line); match != nil {
		start = min(max(0, match[0]-maxExcerpt/4), len(line)-maxExcerpt)
	}
	part := strings.ToValidUTF8(line[start:start+maxExcerpt], "")
	return fmt.Sprintf("%s [bytes %d-%d of a line of %d]", part, start+1, start+maxExcerpt, len(line))
}
