package web

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxArticleElements bounds the search for a main text, whose time grows faster than the page.
const maxArticleElements = 30_000

// markdownWithin returns when ctx ends. The libraries cannot be interrupted, so their
// goroutine runs on to its end, which the limits on size and nesting bound.
func markdownWithin(ctx context.Context, source string, at *url.URL, whole bool) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the page cannot be converted: %v", cause)
			}
			done <- err
		}()
		text, err = markdown(source, at, whole)
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func markdown(source string, at *url.URL, whole bool) (string, error) {
	content, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", fmt.Errorf("the page cannot be read: %w", err)
	}
	title, at := prepare(content, at)
	if !whole && readability.CheckDocument(content) {
		parser := readability.NewParser()
		parser.MaxElemsToParse, parser.KeepClasses = maxArticleElements, true // a class names a code block's language
		if article, err := parser.ParseDocument(content, at); err == nil && article.Node != nil {
			content = article.Node
		}
	}
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(content, converter.WithDomain(at.String()))
	if heading := "# " + title; title != "" && !strings.HasPrefix(string(text), heading) {
		return heading + "\n\n" + string(text), err
	}
	return string(text), err
}

// prepare finds a page's title and what its links are relative to. It drops inline
// pictures, which would be pages of base64, and huge spans, which would be as many cells.
func prepare(document *html.Node, at *url.URL) (title string, _ *url.URL) {
	for node := range document.Descendants() {
		if node.DataAtom == atom.Title && node.Namespace == "" && node.FirstChild != nil && title == "" {
			title = strings.Join(strings.Fields(node.FirstChild.Data), " ")
		}
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool {
			return strings.HasPrefix(a.Val, "data:") || (a.Key == "colspan" || a.Key == "rowspan") && len(a.Val) > 2
		})
		for _, a := range node.Attr {
			if node.DataAtom == atom.Base && a.Key == "href" {
				if stated, err := at.Parse(a.Val); err == nil {
					at = stated
				}
			}
		}
	}
	return title, at
}
