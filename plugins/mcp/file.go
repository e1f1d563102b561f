package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const maxFileBytes = 1 << 20

// reference is ${NAME}, ${env:NAME} or ${NAME:-default}.
const reference = `\$\{(?:env:)?([^}"]+?)(:-[^}"]*)?\}`

// Variables names those that a file of servers refers to.
func Variables(text string) (names []string) {
	for _, match := range regexp.MustCompile(reference).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// entry is one server of a file.
type entry struct {
	NewServer
	disabled bool
	problem  error
}

// savedServer is one as other programs write it. Unknown keys are theirs.
type savedServer struct {
	Type, Command, Cwd      string
	URL, ServerURL, HTTPURL string
	Args                    []scalar
	Env, Headers            map[string]scalar
	EnvFile                 string
	Disabled                bool
	Enabled                 *bool
}

// scalar is text, which may have been written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"[{n`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// parseFile reads JSON with comments and trailing commas. A fault in one entry is that entry's alone.
func parseFile(text string, variables map[string]string) (entries []entry, _ error) {
	if len(text) > maxFileBytes {
		return nil, errors.New("the file is over 1 MiB")
	}
	tree, err := hujson.Parse([]byte(strings.TrimPrefix(text, "\uFEFF") + "\n")) // which ends a last comment
	if err != nil {
		return nil, fmt.Errorf("the file is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if err := refuseRepeats(&tree); err != nil {
		return nil, err
	}
	tree.Standardize()
	var file struct {
		MCPServers, Servers map[string]json.RawMessage
		MCP                 struct{ Servers map[string]json.RawMessage }
	}
	_ = json.Unmarshal(tree.Pack(), &file) // a key of another shape holds no servers
	all := map[string]json.RawMessage{}
	for _, servers := range []map[string]json.RawMessage{file.MCP.Servers, file.Servers, file.MCPServers} {
		maps.Copy(all, servers)
	}
	if len(all) == 0 {
		return nil, errors.New(`the file has no servers: it needs an object "mcpServers" or "servers", with one under each name`)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		e := parseEntry(all[name], variables)
		if e.Name = cmp.Or(serverName(name), name); slices.ContainsFunc(entries, func(other entry) bool { return other.Name == e.Name }) {
			e.problem = fmt.Errorf("%q and another server would both be named %s: rename one", name, e.Name)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// refuseRepeats keeps a pasted block from silently replacing another.
func refuseRepeats(tree *hujson.Value) error {
	for value := range tree.All() {
		members, isObject := value.Value.(*hujson.Object)
		if !isObject {
			continue
		}
		seen := map[string]bool{}
		for _, member := range members.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			if seen[name.String()] && name.String() != "//" {
				return fmt.Errorf("the file has the key %s twice in one object: keep one", string(name))
			}
			seen[name.String()] = true
		}
	}
	return nil
}

func parseEntry(data json.RawMessage, variables map[string]string) (e entry) {
	var saved savedServer
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &saved)); is {
		return entry{problem: fmt.Errorf("its %s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "entry"), wrong.Value)}
	}
	switch {
	case saved.Disabled || saved.Enabled != nil && !*saved.Enabled:
		return entry{disabled: true}
	case strings.EqualFold(saved.Type, "sse"):
		return entry{problem: errors.New("the type sse is the old transport: use the server's streamable HTTP address, which often ends in /mcp")}
	case saved.EnvFile != "":
		return entry{problem: errors.New("an envFile is not read: put its variables under env")}
	}
	pattern := regexp.MustCompile(reference)
	expand := func(text string) string {
		return pattern.ReplaceAllStringFunc(text, func(whole string) string {
			match := pattern.FindStringSubmatch(whole)
			if whole == projectFolder {
				return whole
			} else if variables[match[1]] == "" && match[2] == "" {
				e.problem = fmt.Errorf("it needs %s, which is not set: write its value in, or export it for `elowen mcp import`", whole)
			}
			return cmp.Or(variables[match[1]], strings.TrimPrefix(match[2], ":-"))
		})
	}
	expandAll := func(values map[string]scalar) map[string]string {
		expanded := map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			expanded[name] = expand(string(values[name]))
		}
		return expanded
	}
	if saved.Command != "" {
		e.Command = []string{expand(saved.Command)}
		for _, word := range saved.Args {
			e.Command = append(e.Command, expand(string(word)))
		}
	}
	e.Dir, e.URL = expand(saved.Cwd), expand(cmp.Or(saved.HTTPURL, saved.URL, saved.ServerURL))
	e.Env, e.Headers = expandAll(saved.Env), expandAll(saved.Headers)
	return e
}
