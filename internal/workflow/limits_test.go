package workflow_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/workflow"
	"github.com/elowend/elowen/plugins/sdk"
)

// waiting is a graph that runs nothing until its first node is approved.
func waiting(count int, change func(*sdk.Node)) contract.NewWorkflow {
	nodes := []sdk.Node{{ID: "gate", Task: sdk.Task{Text: "t"}, Approval: true}}
	for n := 1; n < count; n++ {
		nodes = append(nodes, node(fmt.Sprint(n), "gate"))
	}
	change(&nodes[count-1])
	return contract.NewWorkflow{Nodes: nodes}
}

func TestEachLimitIsRefusedJustPastItsBoundary(t *testing.T) {
	t.Parallel()
	_, _, c := start(t, cast{})
	unchanged := func(*sdk.Node) {}
	for cause, graph := range map[string]func(past int) contract.NewWorkflow{
		"the limit is 128": func(past int) contract.NewWorkflow { return waiting(128+past, unchanged) },
		`node "1" has 16001 characters`: func(past int) contract.NewWorkflow {
			return waiting(2, func(n *sdk.Node) { n.Text = strings.Repeat("é", 16_000+past) })
		},
		"at most 64 characters": func(past int) contract.NewWorkflow {
			return waiting(2, func(n *sdk.Node) { n.ID = strings.Repeat("é", 64+past) })
		},
	} {
		assert.Contains(t, c.Refused(http.MethodPost, c.Path("/workflows"), graph(1)).Detail, cause)
		c.Call(http.MethodPost, c.Path("/workflows"), graph(0), nil)
	}
	for range 16 - 3 {
		c.Call(http.MethodPost, c.Path("/workflows"), waiting(1, unchanged), nil)
	}
	assert.Contains(t, c.Refused(http.MethodPost, c.Path("/workflows"), waiting(1, unchanged)).Detail, "16 workflows")
	assert.Equal(t, 16, c.Await("idle").Conversation.PendingResults)
}

func TestAWrongFileIsRefusedWithNodeAndCause(t *testing.T) {
	t.Parallel()
	_, _, c := start(t, cast{})
	for file, cause := range map[string]string{
		"":                                   "it is empty",
		"[]":                                 "no nodes",
		"just text":                          "a list of nodes",
		"- id: a\n task: [":                  "neither JSON nor YAML",
		"- {id: a, task: t}\n---\n- {id: b}": "more than one document",
		"{title: t, steps: []}":              `"steps" is unknown`,
		"- t":                                "node 1: it must be an object",
		"- {task: t}":                        "node 1 has no id",
		"- {id: a}":                          `node "a": the task is empty`,
		"- {id: a, task: t, readonly: true}": `node "a": the key "readonly" is unknown`,
		"- {id: a, task: t, deps: b}":        `node "a": line 1: cannot unmarshal`,
		"- {id: a, task: t, deps: [b]}":      `node "a" depends on "b"`,
		"- {id: a, task: t, tools: []}":      `node "a": tools is empty`,
		"- {id: a, task: t, model: absent}":  `node "a": there is no model`,
		"- {id: a, task: t, deps: [a]}":      "a → a",

		"- {id: a, task: t, fork: true, cwd: /tmp}":                    `node "a": a fork`,
		`[{"id":"a","task":"t"},{"id":"a","task":"t"}]`:                `"a" is used twice`,
		"- {id: a, task: t, deps: [b]}\n- {id: b, task: t, deps: [a]}": "a → b → a",
	} {
		assert.Contains(t, c.Refused(http.MethodPost, c.Path("/workflows"), contract.NewWorkflow{File: []byte(file)}).Detail, cause, file)
	}
	assert.Zero(t, c.Await("idle").Conversation.PendingResults)
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	want := sdk.Graph{Title: "Café", Nodes: []sdk.Node{
		{ID: "1", Task: sdk.Task{Text: "one/😀\ntwo\n", ReadOnly: true}}, {ID: "no", Task: sdk.Task{Text: "t", Tools: []string{"Read"}}, Deps: []string{"1"}},
	}}
	for _, clean := range []string{
		"# a comment\ntitle: Café\nnodes:\n  - id: 1\n    task: |\n      one/😀\n      two\n    read_only: true\n  - {id: no, task: t, deps: [1], tools: [Read]}\n",
		"{\n\t\"title\": \"Café\", \"nodes\": [\n\t{\"id\": \"1\", \"task\": \"one\\/\\ud83d\\ude00\\ntwo\\n\", \"read_only\": true},\n" +
			"\t{\"id\": \"no\", \"task\": \"t\", \"deps\": [1], \"tools\": [\"Read\"]}]\n}\n",
	} {
		windows := strings.ReplaceAll(clean, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		for _, saved := range []string{clean, windows, "\uFEFF" + windows, utf16, strings.TrimSpace(clean)} {
			got, err := workflow.Parse([]byte(saved))
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}
