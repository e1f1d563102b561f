package transfer

import (
	"bufio"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"

	"github.com/yuin/goldmark"

	"github.com/elowend/elowen/internal/journal"
)

//go:embed page.css
var style string

// htmlPage is one file that runs no script and loads nothing.
type htmlPage struct {
	out      *bufio.Writer
	markdown goldmark.Markdown
}

func newHTML(out *bufio.Writer) page { return htmlPage{out, newParser()} }

// printf escapes every text that it fills in.
func (p htmlPage) printf(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(text)
	}
	_, _ = fmt.Fprintf(p.out, markup+"\n", escaped...)
}

func (p htmlPage) begin(title, about string) {
	p.printf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s</title>
<style>
%[3]s</style>
<main>
<section>
<h1>%[1]s</h1>
<small>%[2]s</small>`, title, about, style)
}

func (p htmlPage) message(role journal.Role, who, about string) {
	p.printf("</section>\n<section class=\"%s\">\n<header>%s <small>%s</small></header>", string(role), who, about)
}

func (p htmlPage) prose(source string) {
	if tree := inert(p.markdown, []byte(source)); tree != nil {
		_ = p.markdown.Renderer().Render(p.out, []byte(source), tree) // only the writer can fail
	} else {
		p.verbatim(source)
	}
}

func (p htmlPage) verbatim(text string) { p.printf(`<p class="text">%s</p>`, text) }

func (p htmlPage) aside(label, text string) {
	p.printf("<details><summary>%s</summary><pre>\n%s</pre></details>", label, text)
}

func (p htmlPage) note(line string) { p.printf("<p><small>%s</small></p>", line) }

func (p htmlPage) image(image journal.Image) {
	if journal.IsImage(image.MediaType) {
		p.printf(`<p><img alt="A picture" src="data:%s;base64,%s"></p>`, image.MediaType, base64.StdEncoding.EncodeToString(image.Data))
	}
}

func (p htmlPage) end() { p.printf("</section>\n</main>\n</html>") }
