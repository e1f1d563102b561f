package web

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/elowend/elowen/plugins/sdk"
)

type fetchInput struct {
	URL   string `json:"url"`
	Whole bool   `json:"whole,omitempty" jsonschema:"Keep navigation and all else around the main text"`
}

func (in fetchInput) Validate() error {
	_, err := sdk.ParseWebURL(in.URL)
	return err
}

func (w web) fetch(ctx context.Context, _ sdk.Call, in fetchInput) (sdk.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errTooSlow)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(in.URL), nil)
	if err != nil {
		return sdk.Result{}, err
	}
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	page, err := send(w.network.Client(), request)
	if err != nil {
		return sdk.Result{}, err
	}
	text, err := page.readable(ctx, in.Whole)
	if !page.ok() {
		return sdk.Result{}, fmt.Errorf("%s answered %s\n\n%.2000s", page.Request.URL.Redacted(), page.Status, text)
	} else if err != nil {
		return sdk.Result{}, err
	}
	result := sdk.Result{Text: text}
	if page.Request.Response != nil {
		result.AddNote("Redirected to " + page.Request.URL.Redacted())
	}
	if page.cut {
		result.AddNote("Only the first 5 MiB were read.")
	} else if strings.TrimSpace(text) == "" {
		result.AddNote("The page has no text. It may need JavaScript.")
	}
	return result, nil
}

func (a answer) readable(ctx context.Context, whole bool) (string, error) {
	mediaType := mediaTypeOf(a.Header.Get("Content-Type"))
	if mediaType == "" || mediaType == "application/octet-stream" {
		mediaType = mediaTypeOf(http.DetectContentType(a.body))
	}
	switch {
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return markdownWithin(ctx, a.text(), a.Request.URL, whole)
	case isText(mediaType, a.body):
		return a.text(), nil
	}
	return "", fmt.Errorf("the answer is %s, which is not text", mediaType)
}

func mediaTypeOf(contentType string) string {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return strings.TrimSpace(mediaType)
}

// isText goes by content for the many kinds of text under application/.
func isText(mediaType string, body []byte) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasPrefix(http.DetectContentType(body), "text/")
}

// text decodes by a BOM, the header or a meta element, in that order.
func (a answer) text() string {
	decoded := a.body
	encoding, name, certain := charset.DetermineEncoding(a.body, a.Header.Get("Content-Type"))
	// Its guess is from the first KiB, where UTF-8 often looks like anything else.
	if guessed := !certain && name == "windows-1252"; !guessed || !isUTF8(a.body) {
		if converted, err := encoding.NewDecoder().Bytes(a.body); err == nil {
			decoded = converted
		}
	}
	return string(bytes.TrimPrefix(decoded, []byte("\uFEFF")))
}

// isUTF8 allows for a last character that the size limit has cut.
func isUTF8(data []byte) bool {
	for cut := 1; cut < utf8.UTFMax && len(data) == maxBodyBytes; cut++ {
		if utf8.Valid(data[:len(data)-cut]) {
			return true
		}
	}
	return utf8.Valid(data)
}
