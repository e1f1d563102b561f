package access

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	longestToolPattern    = 128
	longestCommandPattern = 4096
)

// Action is what happens to a call.
type Action string

// The actions.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// Rule gives an action to the calls that it matches. In both patterns * stands
// for any text and ? for one character, unless a backslash comes first.
type Rule struct {
	// Tool matches the tool's name, in any letter case.
	Tool string `json:"tool"`
	// Command matches one command of a shell line. A final " *" also matches no
	// arguments. An empty pattern matches every call of the tool.
	Command string `json:"command,omitempty"`
	Action  Action `json:"action"`
}

// Validate says what is wrong with the rule, if anything.
func (r Rule) Validate() error {
	switch {
	case r.Action != Allow && r.Action != Ask && r.Action != Deny:
		return fmt.Errorf("the action must be allow, ask or deny, not %.40q", string(r.Action))
	case r.Tool == "":
		return errors.New(`the tool is missing: give a name, or "*" for all`)
	case len(r.Tool) > longestToolPattern || strings.ContainsFunc(r.Tool, notInToolPattern):
		return fmt.Errorf("the tool %.40q must be up to %d letters, digits, underscores, hyphens and wildcards", r.Tool, longestToolPattern)
	case len(r.Command) > longestCommandPattern:
		return fmt.Errorf("the command is longer than %d bytes", longestCommandPattern)
	case !utf8.ValidString(r.Command) || strings.ContainsRune(r.Command, 0):
		return errors.New("the command must be UTF-8 text without NUL")
	case r.Command != "" && r.pattern() == "":
		return errors.New("the command is blank: leave it out to match every command")
	}
	return nil
}

func notInToolPattern(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_-*?", c)
}

// String shows the rule to a person, as in: allow Bash(go test *).
func (r Rule) String() string {
	if r.Command == "" {
		return fmt.Sprintf("%s %s", r.Action, r.Tool)
	}
	return fmt.Sprintf("%s %s(%s)", r.Action, r.Tool, r.Command)
}

func (r Rule) pattern() string { return strings.Trim(r.Command, " \t\r\n") }

// general reports whether the rule is about the tool and not about a command.
func (r Rule) general() bool { return strings.Trim(r.pattern(), "*") == "" }

func (r Rule) matchesCommand(text string) bool {
	pattern := r.pattern()
	bare, open := strings.CutSuffix(pattern, " *")
	return pattern == "" || match(pattern, text) || (open && match(bare, text))
}

func matchesTool(pattern, tool string) bool {
	return strings.EqualFold(pattern, tool) ||
		(strings.ContainsAny(pattern, "*?") && match(strings.ToLower(pattern), strings.ToLower(tool)))
}

// match reports whether pattern covers all of text. It backtracks only to the
// latest star, so no input makes it exponential.
func match(pattern, text string) bool {
	p, t, starP, starT := 0, 0, -1, 0
	for t < len(text) {
		escaped := p+1 < len(pattern) && pattern[p] == '\\' && isSpecial(pattern[p+1])
		switch {
		case escaped && pattern[p+1] == text[t]:
			p, t = p+2, t+1
		case p < len(pattern) && pattern[p] == '*':
			p++
			starP, starT = p, t
		case p < len(pattern) && pattern[p] == '?':
			_, width := utf8.DecodeRuneInString(text[t:])
			p, t = p+1, t+width
		case p < len(pattern) && !escaped && pattern[p] == text[t]:
			p, t = p+1, t+1
		case starP >= 0:
			_, width := utf8.DecodeRuneInString(text[starT:])
			starT += width
			p, t = starP, starT
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

func isSpecial(c byte) bool { return c == '*' || c == '?' || c == '\\' }

// escape returns the pattern that matches text and nothing else.
func escape(text string) string {
	var pattern strings.Builder
	for i := range len(text) {
		if isSpecial(text[i]) {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(text[i])
	}
	return pattern.String()
}
