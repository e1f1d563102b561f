package journal

import (
	"encoding/json"
	"strings"
)

// Object returns the call's arguments as a JSON object. Blank arguments are an
// empty object. For anything else that is not one whole object, ok is false
// and the result is an empty object, so that a request stays valid.
func (c Call) Object() (object json.RawMessage, ok bool) {
	text := strings.Trim(c.Arguments, " \t\r\n")
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return json.RawMessage(text), true
	}
	return json.RawMessage("{}"), text == ""
}
