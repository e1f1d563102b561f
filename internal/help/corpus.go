package help

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"regexp"
	"strings"

	"github.com/elowend/elowen/internal/keywords"
)

// maxPassage is the size in bytes at which a long section is split.
const maxPassage = 1500

// Article is one passage that can be found.
type Article struct {
	// Corpus is docs, api or commands.
	Corpus string
	Title  string
	// Text is Markdown.
	Text string
}

// passage is an article, ready for search.
type passage struct {
	Article
	hash              string
	words, titleWords []string
}

func (a Article) embedded() string { return a.Title + "\n\n" + a.Text }

func newPassage(a Article) passage {
	sum := sha256.Sum256([]byte(a.embedded()))
	return passage{a, hex.EncodeToString(sum[:16]), keywords.Of(a.embedded()), keywords.Of(a.Title)}
}

// Manual splits Markdown pages at their headings. Links between pages become
// plain text, since a passage is read on its own.
func Manual(pages fs.FS) (articles []Article) {
	localLink := regexp.MustCompile(`!?\[([^\]]*)\]\([^):]*\)`)
	names, _ := fs.Glob(pages, "*.md") // fails only for a malformed pattern
	for _, name := range names {
		if text, err := fs.ReadFile(pages, name); err == nil {
			articles = append(articles, Sections(localLink.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "$1"))...)
		}
	}
	return articles
}

// Sections cuts a page of Markdown at its headings.
func Sections(page string) (articles []Article) {
	var pageTitle, title, tableHead, previous string
	var text strings.Builder
	flush := func() {
		if body := strings.TrimSpace(text.String()); body != "" {
			articles = append(articles, Article{"docs", title, body})
		}
		text.Reset()
	}
	fenced := false
	for line := range strings.Lines(page) {
		heading := strings.TrimSpace(strings.TrimLeft(line, "#"))
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
		case strings.HasPrefix(line, "# "):
			flush()
			pageTitle, title, line = heading, heading, ""
		case strings.HasPrefix(line, "##"):
			flush()
			title, line = pageTitle+": "+heading, ""
		case strings.HasPrefix(line, "| ---"):
			tableHead = previous + line
		case text.Len() < maxPassage:
		case line == "\n" || strings.HasPrefix(line, "- "):
			flush()
		case strings.HasPrefix(line, "|") && strings.HasPrefix(previous, "|"):
			flush()
			text.WriteString(tableHead)
		}
		previous = line
		text.WriteString(line)
	}
	flush()
	return articles
}
