package mcp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const cleanFile = `{
  "mcpServers": {
    "notes": {"command": "npx", "args": ["-y", "notes", "8080"], "env": {"DEBUG": "true"}},
    "tracker": {"url": "https://tracker.example/mcp", "headers": {"Authorization": "Bearer key"}}
  }
}`

func TestAFileLoadsTheSameHoweverItWasSaved(t *testing.T) {
	none := map[string]string{}
	want := []entry{
		{NewServer: NewServer{
			Definition: Definition{Name: "notes", Command: []string{"npx", "-y", "notes", "8080"}},
			Secrets:    Secrets{Env: map[string]string{"DEBUG": "true"}, Headers: none},
		}},
		{NewServer: NewServer{
			Definition: Definition{Name: "tracker", URL: "https://tracker.example/mcp"},
			Secrets:    Secrets{Env: none, Headers: map[string]string{"Authorization": "Bearer key"}},
		}},
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	for name, text := range map[string]string{
		"clean":           cleanFile,
		"BOM and CRLF":    "\uFEFF" + with("\n", "\r\n"),
		"comments":        "// mine\r\n" + with(`"args"`, `/* "args": 1 */ "args"`) + " // the end",
		"trailing commas": with(`"8080"]`, `"8080",]`, "}}\n", "}},\n"),
		"unknown keys":    with(`"args"`, `"autoApprove": [], "timeout": 60, "type": "stdio", "args"`, `"mcpServers"`, `"mcp": true, "mcpServers"`),
		"other programs'": with("mcpServers", "servers", `"url"`, `"serverUrl"`),
		"letter case":     with("mcpServers", "MCPServers", "command", "Command"),
		"unquoted values": with(`"8080"`, "8080", `"true"`, "true"),
		"variables":       with("Bearer key", "Bearer ${env:KEY}", `"8080"`, `"${PORT:-8080}"`),
	} {
		got, err := parseFile(text, map[string]string{"KEY": "key"})
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestAFaultInAFileIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"mcpServers\": {'a': 1}}":                  "line 2, column 16",
		`{"theme": "dark"}`:                             `it needs an object "mcpServers"`,
		`{"servers": {"a": {}, "a": {}}}`:               `the key "a" twice`,
		`{"servers": {"a": {"args": "-y"}}}`:            "its args cannot be a JSON string",
		`{"servers": {"a": {"type": "sse"}}}`:           "the old transport",
		`{"servers": {"a": {"url": "${input:where}"}}}`: "it needs ${input:where}, which is not set",
		`{"servers": {"a b": {}, "a.b": {}}}`:           "would both be named a_b",
		strings.Repeat(" ", maxFileBytes+1):             "over 1 MiB",
	} {
		entries, err := parseFile(text, nil)
		if err == nil {
			err = entries[len(entries)-1].problem
		}
		assert.ErrorContains(t, err, cause)
	}
}

func TestACommandStartsInTheProjectOnlyIfItSpeaksOfIt(t *testing.T) {
	for line, dir := range map[string]string{"npx -y files /srv": "", "files .": "/p", "./server": "/p", "files --root=../x": "/p"} {
		assert.Equal(t, dir, Definition{Command: strings.Fields(line)}.program("/p").Dir, line)
	}
	program := Definition{Command: []string{"files", projectFolder + "/a"}, Dir: "b"}.program("/p")
	assert.Equal(t, []string{"files", "/p/a", "/p/b"}, append(program.Command, program.Dir))
}
