package scripted

import (
	"slices"
	"strings"
)

// Cast plays several agents at once. A message casts its reader by holding
// "@name", and the latest such message counts. The name "*" plays all others.
func Cast(parts map[string]Script) Script {
	return func(r Request) Response {
		name, from := r.Part()
		script := parts[name]
		if script == nil {
			script = parts["*"]
		}
		if script == nil {
			return Fail(400, "nobody plays @"+name)
		}
		r.Messages = r.Messages[from:] // so that a fork counts its own replies
		return script(r)
	}
}

// Part returns the name that a request's agent is cast as, and the index of the
// message that did so. Events cast nobody, whatever they quote.
func (r Request) Part() (name string, message int) {
	for i, m := range slices.Backward(r.Messages) {
		spoken, _, _ := strings.Cut(m.Text, "<")
		if _, rest, found := strings.Cut(spoken, "@"); found && m.Role == RoleUser {
			return strings.Fields(rest + " ?")[0], i
		}
	}
	return "", 0
}

// Steps is [Sequence], but repeats its last response for ever.
func Steps(responses ...Response) Script {
	return func(r Request) Response { return responses[min(r.Replies(), len(responses)-1)] }
}

// RequestsOf returns the requests of the agents that were cast as name.
func (s *Server) RequestsOf(name string) []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool {
		part, _ := r.Part()
		return part != name
	})
}
