package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	usualHits, maxHits = 8, 20
	// maxQuery is Brave's limit, and Tavily's.
	maxQuery = 400

	searxng, brave, tavily = "searxng", "brave", "tavily"
)

var errNoSearch = errors.New("no search service is set up: an administrator can choose one in the settings of the plugin web")

type searchInput struct {
	Query string `json:"query"`
	Count int    `json:"count,omitempty" jsonschema:"1 to 20; default 8"`
}

func (in searchInput) Validate() error {
	if strings.TrimSpace(in.Query) == "" || utf8.RuneCountInString(in.Query) > maxQuery {
		return fmt.Errorf("a query has 1 to %d characters", maxQuery)
	} else if in.Count < 0 || in.Count > maxHits {
		return fmt.Errorf("count is 1 to %d", maxHits)
	}
	return nil
}

// service is the search service of the settings.
type service struct {
	Name string `json:"search"`
	URL  string `json:"searchUrl"`
	Key  string `json:"searchKey"`
	root *url.URL
}

func (w web) searchSettings(ctx context.Context) (s service, err error) {
	if err := w.host.Settings(ctx, &s); err != nil {
		return s, err
	}
	s.Name, s.Key = strings.ToLower(strings.TrimSpace(s.Name)), strings.TrimSpace(s.Key)
	usualURL, known := map[string]string{searxng: "", brave: "https://api.search.brave.com", tavily: "https://api.tavily.com"}[s.Name]
	switch {
	case s.Name == "":
		return s, errNoSearch
	case !known:
		return s, fmt.Errorf("the setting search of the plugin web is searxng, brave or tavily, not %q", s.Name)
	case s.Name != searxng && s.Key == "":
		return s, fmt.Errorf("%s needs the setting searchKey of the plugin web", s.Name)
	}
	if s.root, err = sdk.ParseWebURL(cmp.Or(s.URL, usualURL)); err != nil {
		return s, errors.New("the setting searchUrl of the plugin web must be an http:// or https:// URL")
	}
	s.root.Path = "/" + strings.TrimPrefix(strings.TrimSuffix(strings.TrimRight(s.root.Path, "/"), "/search"), "/")
	return s, nil
}

func (s service) request(query string, count int) *http.Request {
	request := &http.Request{Method: http.MethodGet, URL: s.root.JoinPath("search"), Header: http.Header{"Accept": {"application/json"}}}
	switch s.Name {
	case searxng:
		request.URL.RawQuery = url.Values{"q": {query}, "format": {"json"}}.Encode()
	case brave:
		request.URL = s.root.JoinPath("res/v1/web/search")
		request.URL.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(count)}}.Encode()
		request.Header.Set("X-Subscription-Token", s.Key)
	case tavily:
		body, _ := json.Marshal(map[string]any{"query": query, "max_results": count}) // these cannot fail
		request.Method, request.Body, request.ContentLength = http.MethodPost, io.NopCloser(bytes.NewReader(body)), int64(len(body))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+s.Key)
	}
	return request
}

// hit has the fields of all three services.
type hit struct{ Title, URL, Content, Description string }

func (w web) search(ctx context.Context, _ sdk.Call, in searchInput) (sdk.Result, error) {
	s, err := w.searchSettings(ctx)
	if err != nil {
		return sdk.Result{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errTooSlow)
	defer cancel()
	client, count := w.network.Client(), cmp.Or(in.Count, usualHits)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the key would go along
	reply, err := send(client, s.request(in.Query, count).WithContext(ctx))
	if err != nil {
		return sdk.Result{}, err
	}
	hits, err := s.hits(reply)
	var listed []string
	for i, hit := range hits[:min(len(hits), count)] {
		listed = append(listed, fmt.Sprintf("%d. %s\n%s\n%.600s", i+1, s.plain(hit.Title), hit.URL, s.plain(hit.Content+hit.Description)))
	}
	return sdk.Result{Text: cmp.Or(strings.Join(listed, "\n\n"), "Nothing was found.")}, err
}

func (s service) hits(reply answer) ([]hit, error) {
	var found struct {
		Results      []hit
		Web          struct{ Results []hit }
		Unresponsive [][]string `json:"unresponsive_engines"`
	}
	switch {
	case s.Name == searxng && reply.StatusCode == http.StatusForbidden:
		return nil, errors.New("searxng answered 403: its settings.yml must list json under search.formats")
	case !reply.ok():
		said := string(reply.body)
		if s.Key != "" {
			said = strings.ReplaceAll(said, s.Key, "[key]")
		}
		return nil, fmt.Errorf("%s answered %s: %.500s", s.Name, reply.Status, said)
	case json.Unmarshal(reply.body, &found) != nil:
		return nil, fmt.Errorf("the answer is not %s's JSON: check the setting searchUrl of the plugin web", s.Name)
	case len(found.Results) == 0 && len(found.Unresponsive) > 0:
		return nil, fmt.Errorf("searxng found nothing, and these of its engines failed: %v", found.Unresponsive)
	}
	return append(found.Results, found.Web.Results...), nil
}

// plain makes one line of a title or an excerpt, which only Brave sends as HTML.
func (s service) plain(text string) string {
	if s.Name == brave {
		text = html.UnescapeString(strings.NewReplacer("<strong>", "", "</strong>", "").Replace(text))
	}
	return strings.Join(strings.Fields(text), " ")
}
