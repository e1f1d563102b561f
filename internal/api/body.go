package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/elowend/elowen/internal/fault"
)

const (
	maxBodyBytes    = 4 << 20
	maxBodyDepth    = 64
	bodyReadTimeout = time.Minute
)

var errBodyTooLarge = fault.New(fault.TooLarge, "body_too_large", "a JSON body is at most 4 MiB")

// readJSONBody checks a body against the limits, and leaves it ready to decode.
// It takes any Content-Type, since curl sends a wrong one unless told.
func readJSONBody(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength > maxBodyBytes {
		return errBodyTooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyReadTimeout)) // without one, the size still bounds it
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	_ = control.SetReadDeadline(time.Time{})
	if err != nil {
		return malformed("the body did not arrive whole: %v", err)
	}
	if len(data) > maxBodyBytes {
		return errBodyTooLarge
	}
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF"))); len(data) == 0 {
		data = []byte("{}")
	}
	if err := checkJSON(data); err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(data))
	r.Header.Set("Content-Type", "application/json")
	return nil
}

func checkJSON(data []byte) error {
	if tooDeep(data) {
		return problem(http.StatusBadRequest, "body_too_deep", fmt.Sprintf("a JSON body nests at most %d levels deep", maxBodyDepth))
	}
	if !utf8.Valid(data) {
		return malformed("the body is not valid JSON: it is not UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return malformed("the body is not valid JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	return nil
}

func tooDeep(data []byte) bool {
	depth, inString := 0, false
	for i := 0; i < len(data) && depth <= maxBodyDepth; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxBodyDepth
}

func malformed(format string, args ...any) error {
	return problem(http.StatusBadRequest, "malformed_json", fmt.Sprintf(format, args...))
}
