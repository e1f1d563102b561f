package lsp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// LSP's severities run from an error to a hint.
const (
	severityError       = 1
	severityInformation = 3
)

// position counts lines, and UTF-16 units within one, from zero.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start position }

type location struct {
	URI   string
	Range span
}

type diagnostic struct {
	Range    span
	Severity int
	Message  string
}

// symbol is either a DocumentSymbol or a SymbolInformation.
type symbol struct {
	Name, Detail   string
	Kind           int
	Location       location
	SelectionRange *span
	Children       []symbol
}

// oneOrMany is an answer that LSP allows in both shapes.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && data[0] != 'n' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// markup is hover text: a string, or an object with that as its value.
type markup struct{ Value string }

func (m *markup) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &m.Value)
	}
	return json.Unmarshal(data, (*struct{ Value string })(m))
}

func describePlace(root, file string, at position) string {
	return fmt.Sprintf("%s:%d:%d", strings.TrimPrefix(file, root+"/"), at.Line+1, at.Character+1)
}

// nameOf returns the word for a number that counts from one.
func nameOf(number int, words string) string {
	if names := strings.Fields(words); number >= 1 && number <= len(names) {
		return names[number-1]
	}
	return "other"
}

func describeDiagnostics(root, file string, found []diagnostic, mildest int) (lines []string) {
	for _, d := range found {
		if severity := cmp.Or(d.Severity, severityError); severity <= mildest {
			lines = append(lines, fmt.Sprintf("%s: %s: %.500s", describePlace(root, file, d.Range.Start), nameOf(severity, "error warning note"), d.Message))
		}
	}
	return lines
}

func describeSymbols(root, file, indent string, symbols []symbol) (lines []string) {
	const kinds = "file module namespace package class method property field constructor enum interface function variable " +
		"constant string number boolean array object key null member struct event operator type-parameter"
	for _, s := range symbols {
		place := describePlace(root, pathOf(s.Location.URI), s.Location.Range.Start)
		if s.SelectionRange != nil {
			place = describePlace(root, file, s.SelectionRange.Start)
		}
		lines = append(lines, indent+strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", place, nameOf(s.Kind, kinds), s.Name, s.Detail)))
		lines = append(lines, describeSymbols(root, file, indent+"  ", s.Children)...)
	}
	return lines
}

func upTo(limit int, lines []string) string {
	if len(lines) > limit {
		lines = append(lines[:limit:limit], fmt.Sprintf("and %d more", len(lines)-limit))
	}
	return strings.Join(lines, "\n")
}
