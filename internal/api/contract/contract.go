// Package contract holds the JSON bodies of the HTTP API, for the server and
// its clients. A released field keeps its name and meaning.
package contract

import "encoding/json"

// Prefix begins every route but /health.
const Prefix = "/api/v1"

// List is one page of items.
type List[T any] struct {
	Items []T     `json:"items" nullable:"false"`
	Next  *string `json:"next" doc:"The cursor of the next page, or null on the last."`
}

// Problem is an error in the form of RFC 9457.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"Stable, for programs."`
	Detail string `json:"detail" doc:"The cause, for people."`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus returns the HTTP status.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType returns the media type of problems.
func (p *Problem) ContentType(string) string { return "application/problem+json" }

// Object is a JSON object with any members, which keep their exact numbers.
type Object map[string]json.RawMessage
