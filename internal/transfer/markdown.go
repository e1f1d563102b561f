package transfer

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/yuin/goldmark"

	"github.com/elowend/elowen/internal/journal"
)

// markdownPage puts each text in a quotation or a fence, which it cannot leave
// to pose as another message.
type markdownPage struct {
	out    *bufio.Writer
	parser goldmark.Markdown
}

func newMarkdown(out *bufio.Writer) page { return markdownPage{out, newParser()} }

func (p markdownPage) printf(format string, args ...any) { _, _ = fmt.Fprintf(p.out, format, args...) }

func (p markdownPage) begin(title, about string) {
	p.printf("# %s\n", escapeMarkdown(title))
	p.note(about)
}

func (p markdownPage) message(_ journal.Role, who, about string) {
	p.printf("\n## %s\n", who)
	p.note(about)
}

func (p markdownPage) prose(source string) {
	quoted := "> " + strings.ReplaceAll(strings.TrimRight(source, "\n"), "\n", "\n> ")
	if inert(p.parser, []byte(quoted)) == nil {
		p.verbatim(source)
		return
	}
	p.printf("\n%s\n", quoted)
}

func (p markdownPage) verbatim(text string) {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	p.printf("\n%s\n%s\n%[1]s\n", strings.Repeat("`", longest+1), strings.TrimSuffix(text, "\n"))
}

func (p markdownPage) aside(label, text string) {
	p.printf("\n**%s**\n", escapeMarkdown(strings.TrimSpace(label)))
	p.verbatim(text)
}

func (p markdownPage) note(line string) { p.printf("\n*%s*\n", escapeMarkdown(line)) }

func (p markdownPage) image(journal.Image) { p.note("A picture, which the HTML export shows") }

func (markdownPage) end() {}

func escapeMarkdown(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if strings.ContainsRune("\\`*_[]<>&#~|$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
